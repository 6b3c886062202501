"""HTK's feature files (The HTK Book, "Storage of Parameter Files"), and a corpus of them."""

import hashlib
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from pydantic import Field

from ..block import Source
from ..catalog import Catalog, Item
from ..contents import start_of
from ..errors import BadInput
from ..sound.files import Clip
from ..streams import Features, Words, offsets_of
from .leaks import leaks
from .recorded import listed, utterances
from .recording import digest_of
from .splits import divided, with_all_speakers_or_none, with_split
from .utterance import Utterance

_HEADER = struct.Struct(">iihH")  # frames, period in 100 ns, bytes in a frame, kind
_BASE, _USER = 0o77, 9
_NO_ENERGY, _COMPRESSED, _CENTRED, _CHECKSUM, _C0 = 0o200, 0o2000, 0o4000, 0o10000, 0o20000
_DERIVATIVES = (0o400, 0o1000, 0o100000)
_NOT_FLOATS, _VQ = (0, 5, 10), 0o40000  # waveforms, integer coefficients, and indices
_KINDS = {"mfcc": 6 | _C0, "fbank": 7, "plp": 11 | _C0}


class Htk(NamedTuple):
    """One file's frames, with their period in seconds and the kind that Features would have."""

    values: np.ndarray
    period: float
    kind: str


def read_htk(path: Path, static: bool = False) -> Htk:
    """Read an HTK feature file. With `static`, any derivatives in the file are left out."""
    data = start_of(path)
    frames, period, size, code = _HEADER.unpack_from(data.ljust(_HEADER.size))
    compressed, expected = code & _COMPRESSED, _HEADER.size + frames * size
    whole = size > 0 and size % (2 if compressed else 4) == 0 and frames >= (4 if compressed else 0)
    checksum_bytes = 2 if code & _CHECKSUM else 0
    if not (whole and period > 0 and len(data) == expected + checksum_bytes):
        raise BadInput(
            f"{path}: is not a whole, big-endian HTK feature file. "
            "Write it again with HCopy, without NATURALWRITEORDER."
        )
    if code & _BASE in _NOT_FLOATS or code & _VQ:
        raise BadInput(
            f"{path}: holds a waveform or integers, not features. Convert it with HCopy."
        )
    body = data[_HEADER.size : expected]
    if compressed:
        # Two vectors of floats come first, in the room of four frames.
        scale, offset = np.frombuffer(body, ">f4", size).reshape(2, -1)
        values = (np.frombuffer(body, ">i2").reshape(frames, -1)[4:] + offset) / scale
    else:
        values = np.frombuffer(body, ">f4").reshape(frames, size // 4)
    if not np.isfinite(values).all():
        raise BadInput(f"{path}: holds values that are NaN or infinite. Leave it out.")
    code &= ~(_COMPRESSED | _CHECKSUM | _CENTRED)
    if static:
        absent = 1 if code & _NO_ENERGY else 0
        orders = 1 + sum(1 for flag in _DERIVATIVES if code & flag)
        values = values[:, : (values.shape[1] + absent) // orders - absent]
        code &= ~sum(_DERIVATIVES)
    kind = next((name for name, known in _KINDS.items() if known == code), "htk")
    return Htk(values.astype(np.float32), period / 1e7, kind)


def htk_bytes(values: np.ndarray, period: float, kind: str) -> bytes:
    """Return the content of an HTK file. A kind that HTK does not have is written as USER."""
    frames, width = values.shape
    header = _HEADER.pack(frames, round(period * 1e7), 4 * width, _KINDS.get(kind, _USER))
    return header + values.astype(">f4").tobytes()


def can_be_htk(kind: type) -> bool:
    """Tell whether `htk_files` can write streams of this type."""
    return issubclass(kind, Features)


def htk_files(features: Features) -> list[bytes]:
    """Return the content of one file for each utterance."""
    utterances = features.split(features.values)
    return [htk_bytes(values, features.period, features.kind) for values in utterances]


def _fingerprint(clip: Clip) -> str:
    """Return a digest of a file's static features, or nothing if they never change."""
    values = read_htk(clip.path, static=True).values
    return hashlib.sha256(values.tobytes()).hexdigest() if (values != values[:1]).any() else ""


class TranscribedFeatures(NamedTuple):
    """A batch of features, with its transcripts."""

    features: Features
    words: Words


class HtkCorpus(Source):
    """Supply features from HTK files, in place of `corpus` and a front end.

    The file format is that of Young et al., "The HTK Book".
    """

    source: Path = Field(
        description="A manifest whose paths are HTK files, or the folder that holds it."
    )
    static: bool = Field(
        True,
        description="Leave out stored derivatives, which would tell the receiver about lost "
        "frames.",
    )

    def catalog(self) -> Catalog:
        notes: list[str] = []
        recordings = with_all_speakers_or_none(listed(self.source), notes)
        recordings = with_split(self.source, recordings, notes)
        train, test = divided(self.source, recordings, "test", 0, None, notes)
        seconds, faults, forms = {}, [], {}
        for each in recordings:
            try:
                values, period, kind = read_htk(each.clip.path, self.static)
                seconds[each.clip] = len(values) * period
                forms[f"{values.shape[1]} {kind} features every {1000 * period:g} ms"] = each.name
            except BadInput as fault:
                faults.append(str(fault))
        if len(forms) > 1:
            faults.append(", but ".join(f"{name} has {form}" for form, name in forms.items()) + ".")
        if faults := faults or list(leaks(train, test, seconds.__getitem__, _fingerprint)):
            raise BadInput(*faults)
        items = [utterances(part, seconds, False, notes) for part in (train, test)]
        return Catalog(
            train=items[0],
            test=items[1],
            digest=digest_of(recordings),
            notes=tuple(notes),
            synthetic=any(each.columns.get("corpus") == "synthetic" for each in test),
            synthetic_training=any(
                each.columns.get("corpus") == "synthetic" for each in train or test
            ),
        )

    def process(self, items: Sequence[Item]) -> TranscribedFeatures:
        spoken = cast(Sequence[Utterance], items)
        ids, files = (
            [u.id for u in spoken],
            [read_htk(u.clips[0].path, self.static) for u in spoken],
        )
        offsets = offsets_of([len(file.values) for file in files])
        values = np.concatenate([file.values for file in files])
        return TranscribedFeatures(
            Features.of(tuple(ids), offsets, values, files[0].period, files[0].kind),
            Words.of(ids, [each.words for each in spoken]),
        )
