"""Writing files for the user: under safe names, and each whole or not at all."""

import os
from pathlib import Path
from urllib.parse import quote

from .digests import digest

LONGEST_NAME = 100


def safe_name(text: str) -> str:
    """One part of a path, and a different one for every text."""
    name = quote(text, safe="=,@+ ", errors="replace")
    name = "%2E" + name[1:] if name.startswith(".") else name
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}-{digest(text)[:8]}"


def write(path: Path, content: bytes) -> None:
    """Make its folder too."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
