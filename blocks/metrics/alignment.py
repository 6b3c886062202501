"""Counting the errors between what was said and what was heard."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein

from ..counts import Counts, Tally
from ..streams import View


def edits(said: Sequence[str], heard: Sequence[str]) -> tuple[int, int, int]:
    """Return the substitutions, deletions and insertions of the alignment with the fewest errors.

    Of several such alignments, the one with the most correct words counts. That is the one with
    the fewest substitutions.

    Example:

        >>> from fadeline.blocks.metrics.alignment import edits
        >>> edits(["one", "two"], ["two", "three"])
        (0, 1, 1)
    """
    # Each error costs more than all the substitutions' extra units together.
    cost = len(said) + 1
    distance = Levenshtein.distance(said, heard, weights=(cost, cost, cost + 1))
    errors, substitutions = divmod(distance, cost)
    deletions = (errors - substitutions + len(said) - len(heard)) // 2
    return substitutions, deletions, errors - substitutions - deletions


def word_errors(
    pairs: Iterable[tuple[Sequence[str], Sequence[str]]], kind: Literal["rate", "accuracy"]
) -> Counts:
    """Count the errors in each pair of what was said and what was heard."""
    rows = np.array([(len(said), *edits(said, heard)) for said, heard in pairs], int)
    words, substitutions, deletions, insertions = rows.reshape(-1, 4).T
    return Counts(
        Tally(substitutions + deletions + insertions, words, "%", kind),
        substitutions=Tally(substitutions, words, "%"),
        deletions=Tally(deletions, words, "%"),
        insertions=Tally(insertions, words, "%"),
    )


def word_view(said: Sequence[str], heard: Sequence[str]) -> View:
    """Pair the words up with the fewest errors, for the report to mark them.

    Example:

        >>> from fadeline.blocks.metrics.alignment import word_view
        >>> word_view(["one", "two", "three"], ["one", "three"]).alignment.tolist()
        [['one', 'one'], ['two', ''], ['three', 'three']]
    """
    pairs: list[tuple[str, str]] = []
    for step in Levenshtein.opcodes(said, heard):
        ours, theirs = said[step.src_start : step.src_end], heard[step.dest_start : step.dest_end]
        pairs += zip_longest(ours, theirs, fillvalue="")
    return View(alignment=np.array(pairs, str).reshape(-1, 2))
