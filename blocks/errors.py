"""The error that is the user's to mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """One or more faults in a graph, a parameter or a data file, each with its remedy."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """The remedy for an unknown name: the nearest known one, or else the choices."""
    choices = list(known)
    folded = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), folded, n=1):
        return f"Did you mean '{folded[nearest[0]]}'?"
    return otherwise or (f"Choose from: {', '.join(choices)}." if choices else "There are none.")
