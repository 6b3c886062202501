"""A recording as a corpus lists it, and the check that it can be used."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import BadInput
from .sound_files import duration, read

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True, kw_only=True)
class Recording:
    """One sound file, with who says what in it."""

    name: str
    """Unique in its corpus, and the same wherever the corpus is kept."""
    path: Path
    split: str
    speaker: str
    words: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict)


Listing = Iterator[Recording | str]
"""What a layout yields: each recording, or a fault in its place, so that all are told at once."""


def words_of(text: str) -> tuple[str, ...]:
    """A transcript's words, case-folded."""
    return tuple(text.casefold().split())


def durations(recordings: Iterable[Recording], decode: bool, faults: list[str]) -> dict[str, float]:
    """Seconds by name. A file whose header, or with `decode` any sample, is bad adds a fault."""
    seconds = {}
    for recording in recordings:
        try:
            seconds[recording.name] = duration(recording.path)
            if decode:
                read(recording.path)
        except BadInput as fault:
            faults.append(str(fault))
    return seconds


def digest_of(recordings: Iterable[Recording]) -> str:
    """Changes with any file's bytes or anything listed about it, but not with where it is kept."""
    digest = hashlib.sha256()
    for each in recordings:
        with each.path.open("rb") as file:
            content = hashlib.sha256(file.read()).hexdigest()
        facts = [each.name, each.split, each.speaker, each.words, sorted(each.columns.items())]
        digest.update(json.dumps([*facts, content]).encode())
    return digest.hexdigest()
