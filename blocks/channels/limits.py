"""The limits on recordings of a channel. Parsed text takes hundreds of bytes for each line."""

from pathlib import Path

from ..errors import BadInput

MOST_PACKETS = 5_000_000
LARGEST_TEXT = 32 << 20


def require_short_text(path: Path, data: bytes, what_it_is_not: str) -> None:
    """Refuse data that is too long to be read as text."""
    if len(data) > LARGEST_TEXT or max(data.count(b"\n"), data.count(b"\r")) > MOST_PACKETS:
        raise BadInput(
            f"{path}: is no {what_it_is_not}, and is over the {LARGEST_TEXT >> 20} MiB or "
            f"{MOST_PACKETS:,} lines that text may have. Keep a part of it."
        )
