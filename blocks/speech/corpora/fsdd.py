"""The Free Spoken Digit Dataset, by Zohar Jackson and contributors (CC BY-SA 4.0)."""

import re
from pathlib import Path

from ...languages import ENGLISH_DIGITS
from ...sound.files import Clip, is_sound_name, sound_files
from ..recording import Listing, Recording

_NAME = re.compile(r"(?P<digit>[0-9])_(?P<speaker>.+)_(?P<take>[0-9]+)")


def holds(source: Path) -> bool:
    """Tell whether the folder, or its recordings/, has files named DIGIT_SPEAKER_TAKE."""
    return _has_takes(_folder(source))


def recordings(source: Path) -> Listing:
    """Yield a recording for each file.

    Takes 0 to 4 are the set's own test split, and takes 5 to 9 serve for development.
    """
    folder = _folder(source)
    start = len(folder.parts)
    for path in sound_files(folder):
        if match := _NAME.fullmatch(path.stem):
            take = int(match["take"])
            yield Recording(
                name="/".join(path.parts[start:]),
                clip=Clip(path),
                split="test" if take < 5 else "dev" if take < 10 else "train",
                speaker=match["speaker"],
                text=ENGLISH_DIGITS[int(match["digit"])],
            )
        else:
            yield f"{path}: is not named DIGIT_SPEAKER_TAKE, like 7_theo_32.wav. Rename or move it."


def _folder(source: Path) -> Path:
    inner = source / "recordings"
    return inner if inner.is_dir() and _has_takes(inner) else source


def _has_takes(folder: Path) -> bool:
    paths = folder.iterdir()
    return any(_NAME.fullmatch(path.stem) and is_sound_name(path.name) for path in paths)
