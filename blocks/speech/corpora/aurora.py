"""The layout of Aurora-2, whose file names are its transcripts."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...errors import BadInput
from ...languages import ENGLISH_DIGITS
from ...sound.files import AURORA, Clip, read, sound_files
from ..recording import Listing, Recording
from ..split_names import split_of_path

_NAME = re.compile(r"(?P<speaker>[A-Z]+)_(?P<digits>[1-9ZO]+)[AB]")
_WORDS = dict(zip("Z123456789O", [*ENGLISH_DIGITS, "oh"], strict=True))


def holds(source: Path) -> bool:
    """Tell whether there is a file named *.08 in or below the folder."""
    return any(path.is_file() for path in source.rglob(f"*{AURORA}"))


def recordings(source: Path) -> Listing:
    """Yield a recording for each file, with its folder, such as testa/N1_SNR20, as `condition`."""
    for path in sound_files(source, [AURORA]):
        name = path.relative_to(source)
        if match := _NAME.fullmatch(path.stem.upper()):
            yield Recording(
                name=name.as_posix(),
                clip=Clip(path),
                split=split_of_path(name.parent),
                speaker=match["speaker"],
                text=" ".join(_WORDS[digit] for digit in match["digits"]),
                columns={"condition": name.parent.as_posix()},
            )
        else:
            yield f"{path}: is not named as FAK_1B.08 is: speaker, digits, take. Rename it."


def check_byte_order(clips: Sequence[Clip]) -> None:
    """Refuse the wrong byte order for headerless files, which turns speech into loud noise."""
    headerless = [clip for clip in clips if clip.path.suffix == AURORA]
    for clip in headerless[:: len(headerless) // 20 + 1]:
        other = clip._replace(byte_order="little" if clip.byte_order == "big" else "big")
        ours, theirs = (abs(np.diff(read(each))).sum() for each in (clip, other))
        if ours > 3 * theirs:
            raise BadInput(
                f"{clip.path}: is noise when read {clip.byte_order}-endian, and sound the other "
                f"way. Set the corpus's byte_order to {other.byte_order}."
            )
