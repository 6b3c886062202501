"""Writing a run's files, each whole or not at all."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import soundfile

from ..digests import digest
from ..formats import as_csv
from ..probes import Probe
from ..results import Results
from ..steps import RunFailed
from .chain import chain
from .curves import curves
from .diagram import diagram
from .drawing import Picture, style
from .page import page

LONGEST_NAME = 100


def save(results: Results, pictured: list[Probe], folder: Path) -> None:
    """The page draws the `pictured` probes. Those of the results are saved as files."""
    with style():
        plots = list(curves(results))
        blocks, utterance = diagram(results), chain(pictured)
    pictures: list[Picture] = [*plots, *filter(None, [blocks, utterance])]
    files = {
        "results.csv": as_csv(results).encode(),
        "report.html": page(results, plots, blocks, utterance, pictured).encode(errors="replace"),
    }
    for picture in pictures:
        files[f"figures/{_name(picture.name)}.svg"] = picture.svg
        files[f"figures/{_name(picture.name)}.pdf"] = picture.pdf
    for name, content in files.items():
        _write(folder / name, content)
    for probe in results.probes:
        point = ",".join(f"{axis}={label}" for axis, label in probe.labels.items())
        for suffix, content in _forms(probe):
            where = folder / "probes" / _name(point) / _name(probe.utterance)
            _write(where / f"{_name(probe.edge)}{suffix}", content)


def _forms(probe: Probe) -> Iterator[tuple[str, bytes]]:
    yield ".npz", probe.npz()
    if probe.type == "Words":
        yield ".txt", (" ".join(probe.arrays["words"]) + "\n").encode(errors="replace")
    if probe.type == "Audio":
        file = io.BytesIO()
        soundfile.write(file, probe.arrays["samples"], int(probe.arrays["rate"]), format="WAV")
        yield ".wav", file.getvalue()


def _name(text: str) -> str:
    """One part of a path, and a different one for every text."""
    name = quote(text, safe="=,@+ ", errors="replace")
    name = "%2E" + name[1:] if name.startswith(".") else name
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}-{digest(text)[:8]}"


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RunFailed(
            f"{path}: cannot be written ({error.strerror}). The counts are kept: "
            "'fadeline report DIR' prints them and tries again."
        ) from error
