"""Choosing the word penalty for a corpus, on speech that is held out of its training split.

Pauses and noise invite insertions, and quick speech invites deletions, so no one penalty suits
every corpus. The recognizer's own training speech cannot tell, since it makes no errors there.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from rapidfuzz.distance import Levenshtein

from ..streams import Words
from .search import search
from .topology import Scorer, Topology

HELD_OUT_SHARE = 0.4
MOST_WORDS = 2000
"""No more held-out words than this are recognized."""
PENALTIES = 10 * 2 ** (np.arange(14) / 2)
"""The penalties that are tried, in nats. Below 10, a channel's damage brings many insertions."""
TOLERANCE = 2
"""A penalty that makes so many more errors than the best counts for 1 / e as much."""

WordPenalty = Annotated[
    float | None,
    Field(
        ge=-1e6,
        le=1e6,
        description="The word insertion penalty, in nats. By default it is chosen for the corpus.",
    ),
]


class Trial(NamedTuple):
    """A model that has not heard the held-out utterances, and those utterances."""

    topology: Topology
    score: Scorer
    offsets: np.ndarray
    scales: np.ndarray
    """For each utterance, the factor by which its weights scale the penalty."""


class Penalty(NamedTuple):
    """The cost of a word in nats, at full weight, and the number of words it was chosen on."""

    nats: float
    words: int

    def note(self) -> str:
        """Say what the penalty is, and where it comes from."""
        if not self.words:
            return (
                f"the word penalty is {self.nats:g}, as no speech could be held out to choose it."
            )
        return (
            f"the word penalty is {self.nats:g}, chosen on {self.words:,} held-out training words."
        )


def choose_penalty(
    words: Words, trial: Callable[[np.ndarray, np.ndarray], Trial], otherwise: float
) -> Penalty:
    """Find the middle of the penalties that make the fewest errors on held-out speech.

    `trial` takes two masks of utterances, trains on the first, and prepares the second.
    """
    learnt, held = _split(words)
    if not words.lengths[held].any():
        return Penalty(otherwise, 0)
    said = words.select(held)
    errors = _errors(trial(learnt, held), said)
    # Errors are few, and hardly change over a wide range, so the very least would be chance.
    nats = np.exp(
        np.average(np.log(PENALTIES), weights=np.exp((errors.min() - errors) / TOLERANCE))
    )
    return Penalty(float(f"{nats:.2g}"), len(said))


def _split(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """Mark the utterances to learn from, and those to hold out.

    Corpora are mostly in the order of their speakers, so the last utterances are of other people.
    If they are mostly of other words, the order is shuffled.
    """
    count = len(words.ids)
    for order in np.arange(count), np.random.default_rng(0).permutation(count):
        learnt = order < round((1 - HELD_OUT_SHARE) * count)
        known = np.isin(words.words, words.words[words.spread(learnt)])
        held = ~learnt & (words.sums(~known) == 0)
        if 2 * held.sum() > (~learnt).sum():
            break
    step = int(words.lengths[held].sum()) // MOST_WORDS + 1
    held &= (held.cumsum() - 1) % step == 0
    return learnt, held


def _errors(trial: Trial, said: Words) -> np.ndarray:
    """Count the word errors at each penalty. Each utterance is scored once."""
    errors, states = np.zeros(len(PENALTIES)), np.arange(len(trial.topology.stay))
    utterances = zip(pairwise(trial.offsets), trial.scales, said.sentences(), strict=True)
    for (start, end), scale, sentence in utterances:
        score = partial(_looked_up, trial.score(slice(start, end), states))
        for index, penalty in enumerate(scale * PENALTIES):
            (heard,) = search(trial.topology, score, np.array([0, end - start]), penalty)
            errors[index] += Levenshtein.distance(sentence, heard)
    return errors


def _looked_up(scores: np.ndarray, rows: slice, _every_state: np.ndarray) -> np.ndarray:
    return scores[rows]
