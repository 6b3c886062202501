"""How every benchmark times its two sides and reports them."""

import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch

T = TypeVar("T")


class Row(NamedTuple):
    """One job, done by Fadeline and by a peer. A benchmark's `rows(data)` yields these."""

    job: str
    peer: str
    work: float
    unit: str
    our_seconds: float
    peer_seconds: float
    target: float
    agreement: str
    """The evidence that both sides computed the same thing."""


class MissingPeer(Exception):
    """The peer, or the data, is not installed."""


def one_thread() -> None:
    """Call before NumPy loads. Peers inherit it: one thread and the same BLAS for all."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(setting, None)


def hold_to_avx2() -> None:
    """Keep both sides from using AVX-512. Call it after `one_thread`, and before NumPy loads."""
    os.environ.update(
        NUMBA_CPU_NAME="haswell",
        NUMBA_CPU_FEATURES="",
        OPENBLAS_CORETYPE="Haswell",
        NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR",
    )


def program(name: str) -> str:
    """The path of a peer's executable."""
    if path := shutil.which(name):
        return path
    raise MissingPeer(f"{name} is not on PATH")


def cpu_seconds() -> float:
    """Used so far by this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(job: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least CPU time of several runs, and the result."""
    times = []
    for _ in range(repeats):
        start = cpu_seconds()
        result = job()
        times.append(cpu_seconds() - start)
    return min(times), result


def timed_in_turn(*jobs: Callable[[], Any], repeats: int = 3) -> list[tuple[float, Any]]:
    """Time jobs as `timed` does, but by turns, so that a slow spell of the machine hits all."""
    rounds = [[timed(job, repeats=1) for job in jobs] for _ in range(repeats)]
    return [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]


@contextmanager
def empty_cache() -> Iterator[Path]:
    """Use a new cache folder, so that no model or transcript comes from an earlier run."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, FADELINE_CACHE=folder):
        yield Path(folder)


def forget_transcripts(cache: Path) -> None:
    """Make the pretrained recognizers do their work again, but keep what was trained."""
    shutil.rmtree(cache / "pretrained", ignore_errors=True)
