"""The weighted Viterbi recognizer of Bernard and Alwan, as a block."""

import warnings
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from ..block import Block, Progress
from ..catalog import Item
from ..errors import BadInput
from ..streams import Features, Words
from .mixtures import Weighting, scorer
from .penalty import Trial, WordPenalty, choose_penalty
from .search import search
from .training import Model, train
from .vocabulary import abridged, unknown_word_notes

MOST_WORDS = 200
_LARGEST = 1e9  # γx² must fit single precision


class Wvr(Block):
    """Recognize connected words, trusting each feature as far as its weight says.

    This is the weighted Viterbi recognizer of section 3 of Bernard and Alwan, "Channel noise
    robustness for low-bitrate remote speech recognition". Their eq. 4 has a weight γ for each
    frame, and their eq. 5 one for each feature k:

        φ_j,t = max_i [φ_i,t-1 a_ij] b_j(o_t)^γ_t              (eq. 4)
        φ_j,t = max_i [φ_i,t-1 a_ij] Π_k b_j(o_k,t)^γ_k,t      (eq. 5)

    Here φ is a state's metric, a is a transition probability, and b is a state's density of the
    observation o. In a mixture, the product of eq. 5 is taken inside each Gaussian. Each word of
    the training transcripts gets a left-to-right hidden Markov model, and silence is optional
    around every word.

    Unless `penalty` is given, it is chosen on speech held out of the training split, and then
    scaled by each utterance's mean weight.

    The discriminative passes, `corrections`, use the criterion of Povey et al., "Boosted MMI for
    model and feature-space discriminative training".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, Words
        >>> from fadeline.blocks.recognition import Wvr
        >>> values = np.c_[[0, 6, 0, 9, 0]].repeat(20, axis=0)  # two words between silences
        >>> speech = Features.of(("a",), np.array([0, 100]), values, 0.01, "plp")
        >>> wvr = Wvr(states=1, gaussians=1, corrections=0)
        >>> model = wvr.fit(speech, Words.of(["a"], [["six", "nine"]]), progress=iter)
        >>> wvr.process(speech, model).sentences()
        [['six', 'nine']]
        >>> wvr.process(speech.replace(weights=values != 9), model).sentences()
        [['six']]
    """

    states: int = Field(16, ge=1, le=64, description="The number of states in each word's model.")
    gaussians: int = Field(
        6,
        ge=1,
        le=64,
        description="The number of Gaussians in each state of a word, where there is enough data.",
    )
    corrections: int = Field(
        3,
        ge=0,
        le=20,
        description="The number of passes of discriminative training. 0 leaves the "
        "maximum-likelihood model.",
    )
    weighting: Weighting = Field(
        "per-feature",
        description="The way that weights are applied. per-feature raises each feature's density "
        "to its own weight. per-frame raises the frame's density to the mean of its "
        "weights.",
    )
    penalty: WordPenalty = None

    fit_ignores = ("weighting", "penalty")

    def fit(self, features: Features, words: Words, progress: Progress) -> Model:
        features, words = trainable(features, words, self.states)
        model = train(features, words, self.states, self.gaussians, self.corrections, progress)

        def trial(learnt: np.ndarray, held: np.ndarray) -> Trial:
            # Corrections hardly move the best penalty, and take a third of the time.
            shape = self.states, self.gaussians
            own = train(features.select(learnt), words.select(learnt), *shape, 0, progress)
            test = features.select(held)
            score = scorer(own.mixtures, test.values, test.weights)
            return Trial(own.topology, score, test.offsets, _weight_scales(test))

        return model._replace(penalty=choose_penalty(words, trial, model.penalty.nats))

    def notes(self, model: Model, test: Sequence[Item]) -> list[str]:
        chosen = [model.penalty.note()] if self.penalty is None else []
        return chosen + unknown_word_notes(model.topology.vocabulary, test)

    def process(self, features: Features, model: Model) -> Words:
        if features.width != len(model.mixtures.centre):
            raise BadInput(
                f"the recognizer was trained on features of width {len(model.mixtures.centre)}, "
                f"but these have width {features.width}. Use the same front end for both."
            )
        _require_numbers(features)
        # With no evidence at all, the transition probabilities alone could spell words.
        if not (heard := _has_weight(features)).all():
            features = features.keep(features.spread(heard))
        score = scorer(model.mixtures, features.values, features.weights, self.weighting)
        penalty: float | np.ndarray | None = self.penalty
        if penalty is None:
            penalty = model.penalty.nats * _weight_scales(features)
        return Words.of(features.ids, search(model.topology, score, features.offsets, penalty))


def trainable(features: Features, words: Words, states: int) -> tuple[Features, Words]:
    """Return the utterances that whole-word models can learn from, or refuse the corpus."""
    if features.ids != words.ids:
        raise BadInput(
            "'features' and 'words' must hold the same utterances in the same order. "
            "Take both from the same corpus."
        )
    vocabulary = np.unique(words.words)
    if not 0 < len(vocabulary) <= MOST_WORDS:
        raise BadInput(
            f"whole-word models need 1 to {MOST_WORDS} different words, but the training "
            f"transcripts have {len(vocabulary)}. Use a small vocabulary, such as digits."
        )
    _require_numbers(features)
    features, words = _usable(features, words, states)
    if len(unlearnt := np.setdiff1d(vocabulary, words.words)):
        warnings.warn(f"no example is left of these words: {abridged(unlearnt)}", stacklevel=2)
    return features, words


def _usable(features: Features, words: Words, states: int) -> tuple[Features, Words]:
    """Leave out the utterances that cannot be aligned, and name them in a warning."""
    usable = _has_weight(features) & (features.lengths >= states * words.lengths)
    if usable.all():
        return features, words
    reason = f"wholly lost, or shorter than {states} frames a word"
    if not words.lengths[usable].any():
        raise BadInput(
            f"every training utterance with words is {reason}. "
            "Lower 'states', or shorten the frame period."
        )
    ids = np.array(features.ids)
    warnings.warn(f"left out of training, as {reason}: {abridged(ids[~usable])}", stacklevel=3)
    return features.select(usable), words.select(usable)


def _weight_scales(features: Features) -> np.ndarray:
    """Return each utterance's mean weight over the frames that were sent, dropped ones included.

    Scores shrink in proportion to their weights, so the penalty that balances them must too.
    """
    sent = np.append(features.numbers + 1, 0)[features.offsets[1:] - 1] * (features.lengths > 0)
    # A product is far faster than a sum over short rows.
    totals = features.sums(features.weights @ np.ones(features.weights.shape[1], np.float32))
    return totals / features.weights.shape[1] / np.maximum(sent, np.maximum(features.lengths, 1))


def _has_weight(features: Features) -> np.ndarray:
    """Return true for each utterance that has any weight at all."""
    return features.sums(np.asarray(features.weights.any(axis=1))) > 0


def _require_numbers(features: Features) -> None:
    values, weights = features.values, features.weights
    if values.size == 0 or (
        weights.min() >= 0 and np.max([weights.max(), values.max(), -values.min()]) < _LARGEST
    ):
        return
    sound = (weights == 0) | ((weights > 0) & (weights < _LARGEST) & (abs(values) < _LARGEST))
    if not sound.all():
        row, k = np.argwhere(~sound)[0]
        name = features.ids[np.searchsorted(features.offsets, row, side="right") - 1]
        raise BadInput(
            f"utterance '{name}' has a feature of value {values[row, k]:g} and weight "
            f"{weights[row, k % weights.shape[1]]:g}. Weights must not be negative, and both must "
            f"be numbers smaller than {_LARGEST:g}. Give an unknown value the weight 0."
        )
