"""Recognition straight from the likelihoods of indices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..block import Block
from ..catalog import Item
from ..errors import BadInput
from ..layout import Layout
from ..streams import Candidates, Lists, Words
from .forced import UNALIGNED, forced_states
from .penalty import Penalty, Trial, WordPenalty, choose_penalty
from .posteriors import KIND
from .search import search
from .topology import Scorer, Topology
from .vocabulary import unknown_word_notes

SKIP = 0.05
"""The chance of passing over a state."""
SMOOTHING = 0.04
"""The share of a state's frames whose index is taken to have nothing to do with it."""


class DiscreteModel(NamedTuple):
    """Hidden Markov models that emit indices."""

    topology: Topology
    emissions: np.ndarray
    """The probabilities P(index | state), (size, states) float32."""
    penalty: Penalty = Penalty(12.0, 0)
    """The word penalty that suits the corpus, once it has been chosen."""


class IndexHmm(Block):
    """Recognize connected words from a channel decoder's lists, with no source decoder.

    A state's likelihood is Σ P(received | index) P(index | state) over the frame's list, so a
    doubtful frame counts only as far as its candidates' likelihoods differ, and nothing is erased
    or concealed. The indices must stand for the output of `state_posteriors`, whose states the word
    models take over.

    The method is Fadeline's own. It extends to lists of indices the discrete hidden Markov models
    of Rabiner, "A tutorial on hidden Markov models and selected applications in speech
    recognition".
    """

    penalty: WordPenalty = None

    fit_ignores = ("penalty",)

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        coded = inputs.get("candidates", {})
        if (kind := coded.get("kind", KIND) if coded.get("quantized", True) else "nothing") != KIND:
            raise BadInput(
                f"the indices must stand for {KIND}, but stand for {kind}. Send them from "
                "'state_posteriors' and 'kl_vq', or use a source decoder and 'wvr'."
            )
        return {}

    def fit(self, candidates: Candidates, words: Words) -> DiscreteModel:
        self.layout({"candidates": candidates.layout()})
        assert candidates.quantizer is not None
        posteriors = np.maximum(candidates.quantizer.points(np.arange(candidates.size)), 1e-6)
        vocabulary, width = np.unique(words.words), posteriors.shape[1]
        if candidates.ids != words.ids or not len(vocabulary) or (width - 1) % len(vocabulary):
            raise BadInput(
                "'words' must be the transcripts that 'state_posteriors' learnt from. "
                "Take both from the same corpus."
            )
        topology = Topology.flat(vocabulary, (width - 1) // len(vocabulary))
        model = _trained(topology, posteriors, candidates, words)

        def trial(learnt: np.ndarray, held: np.ndarray) -> Trial:
            own = _trained(topology, posteriors, candidates.select(learnt), words.select(learnt))
            test = candidates.select(held)
            score = list_scorer(test.lists, own.emissions)
            return Trial(own.topology, score, test.offsets, _listed_shares(test))

        return model._replace(penalty=choose_penalty(words, trial, model.penalty.nats))

    def notes(self, model: DiscreteModel, test: Sequence[Item]) -> list[str]:
        chosen = [model.penalty.note()] if self.penalty is None else []
        return chosen + unknown_word_notes(model.topology.vocabulary, test)

    def process(self, candidates: Candidates, model: DiscreteModel) -> Words:
        if candidates.size != len(model.emissions):
            raise BadInput(
                f"the recognizer was trained on {len(model.emissions)} indices, but these have "
                f"{candidates.size}. Use the same quantizer for both."
            )
        # With no evidence at all, the transition probabilities alone could spell words.
        heard = candidates.keep(candidates.spread(candidates.sums(candidates.lists.sizes) > 0))
        score = list_scorer(heard.lists, model.emissions)
        penalty: float | np.ndarray | None = self.penalty
        if penalty is None:
            penalty = model.penalty.nats * _listed_shares(heard)
        return Words.of(heard.ids, search(model.topology, score, heard.offsets, penalty))


def _trained(
    topology: Topology, posteriors: np.ndarray, candidates: Candidates, words: Words
) -> DiscreteModel:
    """Count each state's indices. `posteriors` are those that the indices stand for."""
    indices, listed = candidates.best(), candidates.lists.sizes > 0
    sent = np.bincount(indices[listed], minlength=candidates.size) + 1
    # Bayes' rule on the codebook gives emissions that are good enough to align with.
    guess = sent[:, None] * posteriors
    guess /= guess.sum(axis=0)
    score = list_scorer(candidates.lists, _smoothed(guess, sent))
    states = forced_states(topology, score, candidates.offsets, words)
    aligned = states != UNALIGNED
    if not aligned.any():
        raise BadInput(
            f"every training utterance is shorter than {topology.states} frames a word. "
            "Give 'state_posteriors' fewer states, or shorten the frame period."
        )
    counts = guess.copy()  # one frame's worth, for a state that has no other
    np.add.at(counts, (indices[aligned & listed], states[aligned & listed]), 1)
    return DiscreteModel(topology.timed(states[aligned], SKIP), _smoothed(counts, sent))


def _listed_shares(candidates: Candidates) -> np.ndarray:
    """Return each utterance's mean weight, where a frame with a list has 1 and any other 0."""
    return candidates.sums(candidates.lists.sizes > 0) / np.maximum(candidates.lengths, 1)


def list_scorer(lists: Lists, emissions: np.ndarray) -> Scorer:
    """Return a scorer of log Σ P(received | index) P(index | state).

    An empty list favours no state.
    """
    from scipy.sparse import csr_array  # slow to import

    entries = np.exp(np.maximum(lists.log_likelihoods, -40)), lists.indices, lists.bounds
    likelihoods = csr_array(entries, (len(lists.bounds) - 1, len(emissions)))
    empty = (lists.sizes == 0)[:, None]

    def score(rows: slice, states: np.ndarray) -> np.ndarray:
        return np.log(likelihoods[rows] @ emissions.take(states, axis=1) + empty[rows])

    return score


def _smoothed(counts: np.ndarray, sent: np.ndarray) -> np.ndarray:
    own, pooled = counts / counts.sum(axis=0), sent[:, None] / sent.sum()
    return ((1 - SMOOTHING) * own + SMOOTHING * pooled).astype(np.float32)
