"""Every shipped graph's seconds of wall time, with its defaults and a worker for each core."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from fadeline.graphs import shipped
from fadeline.runner import run

from ..measure import empty_cache, forget_transcripts

# A child's peak counts its parent's memory too, so the parent must be small.
_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def table(data: Path) -> Iterator[list[str]]:
    yield ["Graph", "Cold", "Warm", "From Python", "`check`", "Peak MB"]
    for name in shipped():
        with empty_cache() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=str(cache)):
            settings = {}
            if name == "call":
                settings = {"corpus": data / "speech/librispeech-16k", "speech.minutes": 0.5}
            words = ["run", name, *(f"--set={key}={value}" for key, value in settings.items())]
            cold, peak = command(words)
            forget_transcripts(cache)
            warm, _ = command(words)
            forget_transcripts(cache)
            start = time.perf_counter()
            run(name, settings, progress=False)
            seconds = cold, warm, time.perf_counter() - start, command(["check", name])[0]
            yield [name, *(f"{each:.1f}" for each in seconds), f"{peak:.0f}"]


def command(words: list[str]) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    program = [sys.executable, "-c", _WATCHER, sys.executable, "-m", "fadeline.runner", *words]
    start = time.perf_counter()
    done = subprocess.run(program, capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stdout) / 1024
