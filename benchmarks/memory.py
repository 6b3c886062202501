"""Peak memory at ten times the test speech, and at ten times the passes."""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fadeline.blocks.speech import librispeech

from .growth.graphs import command
from .measure import Row


def rows(data: Path) -> Iterator[Row]:
    recordings = list(librispeech.recordings(data / "speech" / "librispeech"))
    with tempfile.TemporaryDirectory() as name:
        small, large = (_corpus(recordings, Path(name), copies) for copies in (1, 10))
        _peak(small, 1)  # trains and compiles
        usual = _peak(small, 4)
        for job, peak in ("speech", _peak(large, 4)), ("passes", _peak(small, 40)):
            both = f"{peak:.0f} MB against {usual:.0f} MB"
            yield Row(f"Memory at 10× the {job}", "itself at 1×", 0, "", peak, usual, 0.9, both)


def _corpus(recordings: list, folder: Path, copies: int) -> Path:
    manifest = folder / f"{copies}.csv"
    with manifest.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "split", "speaker", "text"])
        for each in recordings:
            source = each.clip.path
            for copy in range(copies if each.split == "test" else 1):
                (path := folder / f"{copy}-{source.name}").write_bytes(source.read_bytes())
                writer.writerow([path.name, each.split, each.speaker, " ".join(each.words)])
    return manifest


def _peak(corpus: Path, passes: int) -> float:
    """Megabytes, with all work in one process."""
    settings = [f"corpus={corpus}", f"stop.passes={passes}", "excess=1"]
    return command(["run", "gmm-erasure", "--workers=1", *(f"--set={s}" for s in settings)], {})[1]
