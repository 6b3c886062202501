"""The content of a file that the user names."""

from pathlib import Path

from .errors import BadInput


def start_of(path: Path, length: int = -1) -> bytes:
    """Return a file's first bytes, and by default all of them."""
    try:
        with path.open("rb") as file:
            return file.read(length)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None


def content_of(path: Path, most: int) -> bytes:
    """Return all of a file, or refuse one with more than so many bytes."""
    if len(data := start_of(path, most + 1)) > most:
        raise BadInput(f"{path}: is larger than the limit of {most:,} bytes.")
    return data
