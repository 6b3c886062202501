"""One pass of each whole sweep, with its report, at two sizes of the test set."""

import csv
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fadeline.blocks.speech.recorded import listed
from fadeline.graphs import load, shipped

from ..measure import empty_cache, forget_transcripts, timed
from .graphs import command


def table(data: Path) -> Iterator[list[str]]:
    yield ["Graph", "CPU seconds", "At ten times the size", "Peak MB", "At ten times the size"]
    with tempfile.TemporaryDirectory() as folder, empty_cache() as cache:
        corpora = [copied(data / "speech/an4-digits", Path(folder), n) for n in (1, 10)]
        for name in shipped():
            sizes = [[f"corpus={corpus}"] for corpus in corpora]
            if name == "call":
                # An adapter costs the same to apply however long it has learnt.
                both = f"corpus={data / 'speech/librispeech-16k'}", "heard.effort=0.01"
                sizes = [[*both, f"speech.minutes={minutes}"] for minutes in (0.5, 5)]
            elif "speech" not in load(name).points[0].nodes:
                sizes = [[f"source.runs={runs}"] for runs in (64, 640)]
            # The first run compiles and trains.
            _, usual, large = (_cost(name, each, cache) for each in (sizes[0], *sizes))
            yield [name, *(f"{cost[n]:.0f}" for n in (0, 1) for cost in (usual, large))]


def _cost(graph: str, settings: list[str], cache: Path) -> tuple[float, float]:
    """Return the CPU seconds of all processes, and the megabytes of the largest."""
    forget_transcripts(cache)
    with tempfile.TemporaryDirectory() as out:
        options = [f"--set={setting}" for setting in [*settings, "stop={passes: 1}"]]
        job = partial(command, ["run", graph, *options, "--out", out])
        seconds, (_, peak) = timed(job, repeats=1)
    return seconds, peak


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
