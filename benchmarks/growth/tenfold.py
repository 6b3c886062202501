"""One pass of each graph's last point, in seconds on one worker, at ten times the test speech."""

import csv
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fadeline.blocks.speech.recorded import listed
from fadeline.graphs import load, shipped
from fadeline.runner import run

from ..measure import timed


def table(data: Path) -> Iterator[list[str]]:
    yield ["Graph", "an4-digits", "Ten times its test set"]
    with tempfile.TemporaryDirectory() as folder:
        corpora = [copied(data / "speech/an4-digits", Path(folder), n) for n in (1, 10)]
        for name in shipped():
            graph = load(name)
            point = {axis: labels[-1] for axis, labels in graph.axes.items()} | {"stop": "{}"}
            sizes = [{"corpus": corpus} for corpus in corpora]
            if "speech" not in graph.points[0].nodes:
                sizes = [{"source.runs": runs} for runs in (64, 640)]
            jobs = [partial(run, name, point | size, workers=1, progress=False) for size in sizes]
            yield [name, *(f"{timed(job, repeats=2)[0]:.2f}" for job in jobs)]


def copied(corpus: Path, folder: Path, copies: int) -> Path:
    """A manifest of the corpus, with so many copies of each test recording."""
    manifest, recordings = folder / f"{copies}.csv", listed(corpus)
    with manifest.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "split", "speaker", "text"])
        for each in recordings:
            source = each.clip.path
            for copy in range(copies if each.split == "test" else 1):
                (path := folder / f"{copy}-{source.name}").write_bytes(source.read_bytes())
                writer.writerow([path.name, each.split, each.speaker, " ".join(each.words)])
    return manifest
