"""Finding and reading sound files.

libsndfile reads those in which it can seek to any sample, and FFmpeg decodes the others whole.
"""

import hashlib
import os
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import soundfile
import soxr

from ..digests import digest_file
from ..errors import BadInput
from ..remembered import Remembered
from .completeness import REMEDY, check_container, check_log, check_sphere, cut_short
from .decoding import Decoded, decode, decode_and_keep

_FACTS = Remembered(Path(__file__).parent, ("av",))
_LOSSY = {".aac", ".amr", ".m4a", ".mp3", ".mp4", ".oga", ".ogg", ".opus", ".webm", ".wma"}
_COMPRESSED = _LOSSY | {".flac"}
SUFFIXES = _LOSSY | {f".{name.lower()}" for name in (*soundfile.available_formats(), "aif", "sph")}
AURORA = ".08"
"""The suffix of Aurora-2's files, which have no header and are 16-bit mono at 8 kHz."""
OVERSHOOT = 0.5
"""The seconds by which a clip may reach past the end of its file, as in Kaldi."""
ByteOrder = Literal["big", "little"]

_WAV = ("WAV", "WAVEX")
_UNKNOWN_FRAMES = 2**63 - 1
_RUN_FILES = {"counts.sqlite", "report.html"}


class Clip(NamedTuple):
    """A sound file, or the stretch of it from `start` to `end` seconds."""

    path: Path
    start: float = 0
    end: float | None = None
    channel: int | None = None
    """The channel to read, or None for the mean of all."""
    byte_order: ByteOrder = "big"
    """The byte order of a file with no header."""


def sound_files(folder: Path, suffixes: Container[str] = SUFFIXES) -> list[Path]:
    """Return the sound files in and below a folder, known by their suffix.

    Hidden files are left out, and so are the probes that a run has saved.
    """

    def refuse(error: OSError) -> None:
        raise BadInput(f"{error.filename}: cannot be listed ({error.strerror}).")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "probes" in folders and _RUN_FILES.intersection(names):
            folders.remove("probes")
        here = Path(parent)
        found += [here / name for name in sorted(names) if is_sound_name(name, suffixes)]
    return found


def is_sound_name(name: str, suffixes: Container[str] = SUFFIXES) -> bool:
    """Tell whether a file's name has one of the suffixes, and is not that of a hidden file."""
    return not name.startswith(".") and os.path.splitext(name)[1].lower() in suffixes


def duration(clip: Clip) -> float:
    """Return a clip's length in seconds, or raise BadInput if its file was cut short."""
    with _opened(clip) as file:
        if file is None:
            frames, channels, rate = _remembered(clip, "shape", lambda: _shape(_decoded(clip)))
        else:
            frames, channels, rate = file.frames, file.channels, file.samplerate
    return len(_frames(clip, frames, channels, rate)) / rate


def read(clip: Clip, rate: int | None = None) -> np.ndarray:
    """Return a clip's samples as mono float32, at `rate` or else at the file's own rate."""
    with _opened(clip) as file:
        if file is None:
            whole, own_rate = decoded = _decoded(clip)
            frames = _frames(clip, *_shape(decoded))
            samples = whole[frames.start : frames.stop]
        else:
            own_rate = file.samplerate
            samples = _stretch(clip, file)
    if not np.isfinite(samples).all():
        raise BadInput(f"{clip.path}: holds samples that are NaN or infinite. {REMEDY}")
    is_mixed = clip.channel is None and samples.shape[1] > 1
    wave = samples.mean(axis=1) if is_mixed else samples[:, clip.channel or 0].copy()
    return wave if rate in (None, own_rate) else soxr.resample(wave, own_rate, rate)


def fingerprint(clip: Clip) -> str:
    """Return a digest of a clip's samples, rounded to 16 bits, or nothing for digital silence."""

    def digest() -> str:
        steps = np.rint(read(clip).clip(-1, 32767 / 32768) * 32768).astype("<i2")
        return hashlib.sha256(steps.tobytes()).hexdigest() if (steps != steps[:1]).any() else ""

    if clip.path.suffix.lower() in _COMPRESSED:
        return _remembered(clip, clip[1:], digest)
    return digest()


@contextmanager
def _opened(clip: Clip) -> Iterator[soundfile.SoundFile | None]:
    """Check that a clip's file is whole. Yield it open, or None if FFmpeg has to decode it."""
    path = clip.path
    try:
        if not path.is_file():
            raise BadInput(f"{path}: no such file. Correct the path, or leave it out.")
        if (file := _with_libsndfile(clip)) is None:
            check_container(path)
            yield None
            return
        with file:
            _check_length(path, file)
            yield file
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None
    except soundfile.LibsndfileError as error:
        reason = error.error_string.removeprefix("Error : ").rstrip(".")
        raise BadInput(f"{path}: cannot be read as sound ({reason}). {REMEDY}") from None


def _with_libsndfile(clip: Clip) -> soundfile.SoundFile | None:
    path, suffix = clip.path, clip.path.suffix.lower()
    if suffix == ".raw":
        raise BadInput(f"{path}: has no header to give its rate. Convert it to WAV.")
    if suffix == AURORA:
        return soundfile.SoundFile(path, "r", 8000, 1, "PCM_16", clip.byte_order.upper(), "RAW")
    if suffix in _LOSSY:
        return None
    try:
        file = soundfile.SoundFile(path)
    except soundfile.LibsndfileError:
        return None
    size_unwritten = file.frames == 0 and file.format in (*_WAV, "RF64")
    seeks_inexactly = file.subtype.startswith(("MPEG", "VORBIS", "OPUS"))
    is_gsm_wav = not file.seekable() and (file.format, file.subtype) == ("WAV", "GSM610")
    if size_unwritten or seeks_inexactly or is_gsm_wav or file.frames == _UNKNOWN_FRAMES:
        file.close()
        return None
    return file


def _check_length(path: Path, file: soundfile.SoundFile) -> None:
    if (kind := file.format) == "NIST":
        check_sphere(path, file.frames, file.channels)
    elif kind == "FLAC":
        try:
            file.seek(file.frames - 1)
            file.seek(0)
        except soundfile.LibsndfileError:
            raise cut_short(path) from None
    elif kind not in _WAV:
        check_log(path, file.extra_info)
    elif "should be" in file.extra_info:  # Opening every WAV file twice would be a fifth slower.
        check_container(path)


def _stretch(clip: Clip, file: soundfile.SoundFile) -> np.ndarray:
    frames = _frames(clip, file.frames, file.channels, file.samplerate)
    if frames.start and file.seekable():
        file.seek(frames.start)
    elif frames.start:  # Codings such as G.721 can only be read from the start.
        file.read(frames.start, dtype="int16")
    samples = file.read(len(frames), dtype="float32", always_2d=True)
    if len(samples) < len(frames):
        raise cut_short(clip.path)
    return samples


def _decoded(clip: Clip) -> Decoded:
    return decode(clip.path) if clip == Clip(clip.path) else decode_and_keep(clip.path)


def _shape(decoded: Decoded) -> list[int]:
    return [*decoded.samples.shape, decoded.rate]


def _frames(clip: Clip, frames: int, channels: int, rate: int) -> range:
    seconds = frames / rate
    end = seconds if clip.end is None else clip.end
    if (clip.start and clip.start >= seconds) or end > seconds + OVERSHOOT:
        raise BadInput(
            f"{clip.path}: lasts {seconds:g} s, so it has no segment from {clip.start:g} to "
            f"{end:g} s. Give times in seconds."
        )
    if (clip.channel or 0) >= channels:
        raise BadInput(f"{clip.path}: has no channel {clip.channel}. They count from 0.")
    return range(round(clip.start * rate), min(round(end * rate), frames))


def _remembered(clip: Clip, question: object, answer: Callable[[], Any]) -> Any:
    """Keep a fact about a compressed file that only decoding it can give."""
    return _FACTS((digest_file(clip.path), question), answer)
