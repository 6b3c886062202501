"""Jobs of unusual shape, and a tenth of each, through the command line on one worker."""

import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import soundfile
import yaml

from fadeline.blocks.speech import Corpus

from ..measure import empty_cache
from .graphs import command

ONE_POINT = ["--set=loss=0.3", "--set=receiver=rho", "--set=stop.passes=1"]


def table(data: Path) -> Iterator[list[str]]:
    yield ["Job", "A tenth, s", "All, s", "Peak MB"]
    corpus = Corpus(source=data / "speech/an4-digits")
    items = corpus.catalog().train
    waves = [(item.wave(8000), item.words) for item in items]
    jobs = {
        "One recording of ten minutes": (_long, 600),
        "20,000 recordings of 0.2 s": (_short, 20_000),
        "Training a vocabulary of 100 words": (_vocabulary, 100),
        "A graph of 200 nodes": (_chain, 200),
        "A sweep of 2,000 points, with its report": (_sweep, 2000),
    }
    for name, (job, size) in jobs.items():
        found = []
        for part in (size // 10, size // 10, size):  # The first run compiles and trains.
            cache = empty_cache() if job is _vocabulary else nullcontext()
            with tempfile.TemporaryDirectory() as folder, cache:
                found.append(command(["run", *job(Path(folder), part, waves), "--workers=1"]))
        yield [name, f"{found[1][0]:.1f}", f"{found[2][0]:.1f}", f"{found[2][1]:.0f}"]


def _manifest(folder: Path, recordings: Iterator[tuple[str, np.ndarray, str]]) -> list[str]:
    rows = ["path,split,speaker,text"]
    for number, (split, wave, text) in enumerate(recordings):
        soundfile.write(folder / f"{number}.wav", wave, 8000)
        rows.append(f"{number}.wav,{split},s,{text}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return ["independent-loss", f"--set=corpus={folder}", "--set=speech.join=no", *ONE_POINT]


def _long(folder: Path, seconds: int, waves: list) -> list[str]:
    wave = np.resize(np.concatenate([wave for wave, _ in waves]), 8000 * seconds)
    recording = "test", wave, " ".join(["one", "two"] * seconds)
    return [*_manifest(folder, iter([recording])), "--set=speech.training=synthetic"]


def _short(folder: Path, count: int, waves: list) -> list[str]:
    recordings = (("test", waves[n % len(waves)][0][4000:5600], "one") for n in range(count))
    return [*_manifest(folder, recordings), "--set=speech.training=synthetic"]


def _vocabulary(folder: Path, words: int, waves: list) -> list[str]:
    """Each further ten words are the digits again, under other names."""
    return _manifest(
        folder,
        (
            ("train" if n % 5 else "test", wave, " ".join(f"{word}{copy}" for word in said))
            for copy in range(words // 10)
            for n, (wave, said) in enumerate(waves[:100])
        ),
    )


def _chain(folder: Path, nodes: int, waves: list) -> list[str]:
    graph = {
        "speech": {"block": "corpus"},
        "n0": {"block": "lsf", "in": "speech.audio"},
        **{f"n{n + 1}": {"block": "erasure", "in": f"n{n}", "p": 0.001} for n in range(nodes)},
        "lsd": {"block": "lsd", "in": {"reference": "n0", "test": f"n{nodes}"}},
    }
    (folder / "graph.yaml").write_text(yaml.safe_dump({"nodes": graph}))
    return [str(folder / "graph.yaml")]


def _sweep(folder: Path, points: int, waves: list) -> list[str]:
    levels = ",".join(f"{level:.3f}" for level in np.linspace(0, 10, points))
    settings = [
        f"snr_db={levels}",
        "code=10-5",
        "decoder=soft",
        "source.runs=8",
        "stop={passes: 1}",
    ]
    return ["block-codes", *(f"--set={setting}" for setting in settings), f"--out={folder}/out"]
