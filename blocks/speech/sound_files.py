"""Finding and reading sound files."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

from ..errors import BadInput

SUFFIXES = {f".{name.lower()}" for name in soundfile.available_formats()} | {
    ".aif",
    ".opus",
    ".sph",
}
_REMEDY = "Replace the file, or leave it out."
# libsndfile reads what is left of a WAV file that was cut short, and says so only in its log.
_SHORT_WAV = re.compile(r"^data : (\d+) \(should be (\d+)\)", re.MULTILINE)
# A program that writes to a pipe cannot know the length, and declares one of 2 GB or more.
_UNKNOWN_LENGTH = 0x7FFF0000


def sound_files(folder: Path) -> list[Path]:
    """The sound files in and below a folder, known by their suffix. Hidden ones are not listed."""

    def refuse(error: OSError) -> None:
        raise BadInput(f"{error.filename}: cannot be listed ({error.strerror}).")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        here = Path(parent)
        found += [
            here / name
            for name in sorted(names)
            if not name.startswith(".") and os.path.splitext(name)[1].lower() in SUFFIXES
        ]
    return found


def duration(path: Path) -> float:
    """Seconds, from the header alone."""
    with _opened(path) as file:
        return file.frames / file.samplerate


def read(path: Path, rate: int | None = None) -> np.ndarray:
    """The mean of the channels as float32, at `rate` or else at the file's own."""
    with _opened(path) as file:
        samples = file.read(file.frames, dtype="float32", always_2d=True)
        if len(samples) < file.frames:
            raise _cut_short(path, len(samples) / file.frames)
        own_rate = file.samplerate
    if not np.isfinite(samples).all():
        raise BadInput(f"{path}: holds samples that are NaN or infinite. {_REMEDY}")
    wave = samples.mean(axis=1)
    return wave if rate in (None, own_rate) else soxr.resample(wave, own_rate, rate)


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    if not path.is_file():
        raise BadInput(f"{path}: no such file. Correct the path, or leave it out.")
    if path.suffix.lower() == ".raw":
        raise BadInput(f"{path}: has no header to give its rate. Convert it to WAV.")
    try:
        with soundfile.SoundFile(path) as file:
            short = _SHORT_WAV.search(file.extra_info)
            if short and int(short[2]) < int(short[1]) < _UNKNOWN_LENGTH:
                raise _cut_short(path, int(short[2]) / int(short[1]))
            yield file
    except soundfile.LibsndfileError as error:
        reason = error.error_string.removeprefix("Error : ").rstrip(".")
        raise BadInput(f"{path}: cannot be read as sound ({reason}). {_REMEDY}") from None


def _cut_short(path: Path, share: float) -> BadInput:
    return BadInput(f"{path}: ends after {share:.0%} of the length in its header. {_REMEDY}")
