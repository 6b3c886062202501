"""Printing users' text so that it stays text."""

import unicodedata

from rich.console import Console

WIDE = 1000


def printable(text: object) -> str:
    """With control characters, but for the line break, spelt out."""
    return "".join(
        repr(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") and c != "\n" else c
        for c in str(text)
    )


def console(stderr: bool = False) -> Console:
    """One that reads no markup, and does not fold lines that go to a file."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = WIDE
    return made
