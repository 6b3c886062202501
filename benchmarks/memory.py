"""Peak memory at ten times the test speech, and at ten times the passes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .growth.graphs import command
from .growth.tenfold import copied
from .measure import Row


def rows(data: Path) -> Iterator[Row]:
    corpus = data / "speech" / "librispeech"
    with tempfile.TemporaryDirectory() as name:
        small, large = (copied(corpus, Path(name), copies) for copies in (1, 10))
        _peak(small, 1)  # trains and compiles
        usual = _peak(small, 4)
        for job, peak in ("speech", _peak(large, 4)), ("passes", _peak(small, 40)):
            both = f"{peak:.0f} MB against {usual:.0f} MB"
            yield Row(f"Memory at 10× the {job}", "itself at 1×", 0, "", peak, usual, 0.9, both)


def _peak(corpus: Path, passes: int) -> float:
    """Megabytes, with all work in one process."""
    settings = [f"corpus={corpus}", f"stop.passes={passes}", "excess=1"]
    return command(["run", "gmm-erasure", "--workers=1", *(f"--set={s}" for s in settings)])[1]
