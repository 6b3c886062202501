"""A recording as a corpus lists it, and the check that it can be used."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from ..digests import digest_file
from ..errors import BadInput
from ..sound.files import Clip, duration, fingerprint
from ..streams.words import words_of

T = TypeVar("T")

SPLITS = ("train", "dev", "test")
SEGMENT = "#t="
"""In a recording's name, this stands between the name of its file and the time of its start."""


@dataclass(frozen=True, kw_only=True)
class Recording:
    """One clip, with who says what in it."""

    name: str
    """A name that is unique in its corpus, and the same wherever the corpus is kept."""
    clip: Clip
    split: str
    """The recording's split, which is empty if the corpus has no splits."""
    speaker: str
    """The speaker's name, which is empty if the corpus names no speakers."""
    text: str
    """The transcript, as it is written."""
    columns: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The words of the transcript."""
        return words_of(self.text)

    @property
    def group(self) -> str:
        """What a made-up split keeps together: the speaker or, if there is none, the file."""
        return self.speaker or self.name.partition(SEGMENT)[0]

    @property
    def all_columns(self) -> dict[str, str]:
        """The further columns, after that of the speaker if there is one."""
        return {"speaker": self.speaker, **self.columns} if self.speaker else dict(self.columns)


Listing = Iterator[Recording | str]
"""What a layout yields: each recording or a fault in its place, so all are reported at once."""


def beginning_of(path: Path) -> str:
    """Return enough of a text file to tell its format, or nothing if there is no such file."""
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(1 << 16)


def lines_of(path: Path) -> list[str]:
    """Return the lines of a UTF-8 text file, with their line ends."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = file.readlines()
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        lines = ["\0"]
    if any("\0" in line for line in lines):
        raise BadInput(f"{path}: is not UTF-8 text. Save it as that (in Excel, 'CSV UTF-8').")
    return lines


def durations(clips: Iterable[Clip], faults: list[str]) -> dict[Clip, float]:
    """Return each clip's length in seconds. A file whose header is bad adds to `faults`."""
    return dict(_each(duration, clips, faults))


def damage(clips: Iterable[Clip]) -> list[str]:
    """Return the fault of each clip that has bad samples."""
    faults: list[str] = []
    # A fingerprint takes all the samples, and that of a compressed file is kept between runs.
    for _ in _each(fingerprint, clips, faults):
        pass
    return faults


def _each(
    measure: Callable[[Clip], T], clips: Iterable[Clip], faults: list[str]
) -> Iterator[tuple[Clip, T]]:
    # In this order, a compressed file is decoded once for all its segments.
    for clip in sorted(clips, key=lambda clip: str(clip.path)):
        try:
            yield clip, measure(clip)
        except BadInput as fault:
            faults.append(str(fault))


def digest_of(recordings: Iterable[Recording]) -> str:
    """Return a digest of the files' bytes and of their listing, wherever the files are kept."""
    content = cache(digest_file)
    digest = hashlib.sha256()
    for each in recordings:
        facts = [each.name, each.split, each.speaker, each.text, sorted(each.columns.items())]
        digest.update(json.dumps([*facts, each.clip[1:], content(each.clip.path)]).encode())
    return digest.hexdigest()
