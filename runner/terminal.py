"""Printing users' text so that it stays text."""

import re
from typing import IO, Any

from rich.console import Console

WIDE = 1000
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
"""Unicode's control characters but the line break, and its surrogates."""


def printable(text: object) -> str:
    """Spell out every control character but the line break."""
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], str(text))


def console(stderr: bool = False, file: IO[str] | None = None) -> Console:
    """Return a console that reads no markup, and does not fold lines that go to a file."""
    text: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
    terminal = False if file else None
    made = Console(stderr=stderr, file=file, force_terminal=terminal, force_jupyter=False, **text)
    if not made.is_terminal:
        made.width = WIDE
    return made
