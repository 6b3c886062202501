"""A sender's front end that is trained for recognition."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ..block import Block, Progress
from ..errors import BadInput
from ..frontend.plp import Plp
from ..layout import Layout
from ..mathematics.cosine import cosine_transform
from ..mathematics.derivatives import with_derivatives
from ..mathematics.normalization import without_mean
from ..streams import Audio, Features, Words
from ..streams.ragged import offsets_of
from .forced import UNALIGNED, forced_states
from .mixtures import scorer
from .network import Network, trained
from .perturbation import perturbed, require_spectra, require_whole
from .topology import SILENCE
from .training import train
from .wvr import trainable

KIND = "state posteriors"
TAPS = np.array([-8, -6, -4, -2, 0, 2, 4, 6])
"""The frames that the network sees, counted from its own. The last sets the lookahead."""
CEPSTRA = 12
RELEASE = 0.005
"""The rate at which the running peak of the energy falls, in nats a frame."""
MEAN_SHARE, MEAN_FRAMES = 0.85, 5
"""The share of the running mean that is removed, and the weight of its prior in loud frames."""
HIDDEN = (160, 160)
BATCH, BATCHES_A_DRAW = 256, 50
JITTER = 0.3
"""The deviation of the noise on the network's inputs in training."""
SILENCE_WEIGHT = 0.4
_FRAMES_AT_ONCE = 1024


class Classifier(NamedTuple):
    """A network, with what prepares its input."""

    usual: np.ndarray
    """The mean spectrum of the training speech, (channels,)."""
    centre: np.ndarray
    scale: np.ndarray
    network: Network


class StatePosteriors(Block):
    """Give the probability of each state of each word, from `fbank` frames up to 60 ms ahead.

    A small network sees 140 ms of cepstra, whose level and mean are normalized from the past
    alone. It works frame by frame, with no search. Column 0 is silence, and the words follow in
    sorted order.

    In training, a `wvr` recognizer aligns the transcripts with the PLP cepstra of `audio`. The
    network learns those states from speech that is changed afresh all the time, as by `perturb`.

    A network that gives the probabilities of HMM states is the idea of Bourlard and Morgan,
    "Connectionist Speech Recognition: A Hybrid Approach".
    """

    states: int = Field(8, ge=1, le=32, description="The number of states in each word's model.")
    steps: int = Field(
        4000,
        ge=1,
        le=10**6,
        description="The number of training steps, each on a batch of 256 frames.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_spectra(inputs.get("features", {}))
        return {"period": 0.01, "kind": KIND}

    def fit(
        self,
        features: Features,
        audio: Audio,
        words: Words,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Classifier:
        require_whole(features)
        static = without_mean(Plp().process(audio))
        teacher = with_derivatives(static, reach=1, order=2, rule="good-bad")
        if features.ids != teacher.ids or not np.array_equal(features.offsets, teacher.offsets):
            raise BadInput(
                "'features' must hold the same frames as 'plp' makes of 'audio'. "
                "Take both from one corpus, and leave window_ms at 25."
            )
        spectra = features.split(features.values)
        labels = self._labels(teacher, words, progress)
        speech = labels > SILENCE
        usual = features.values[speech].mean(axis=0, dtype=float)
        cepstra = np.concatenate([running_cepstra(x, usual) for x in spectra])[speech]
        # Half way to equal variances, so that the jitter masks the finest detail first.
        deviation = cepstra.std(axis=0) + 1e-3
        model = Classifier(
            usual, cepstra.mean(axis=0), (deviation * deviation.mean()) ** -0.5, Network([], [])
        )
        examples = [
            (x, y)
            for x, y in zip(spectra, features.split(labels), strict=True)
            if (y != UNALIGNED).any()
        ]
        outputs = 1 + self.states * len(np.unique(words.words))
        sizes = [len(TAPS) * len(deviation), *HIDDEN, outputs]
        network = trained(sizes, _batches(examples, model, rng), self.steps, rng, progress)
        return model._replace(network=network)

    def process(self, features: Features, model: Classifier) -> Features:
        require_whole(features)
        if features.width != len(model.usual):
            raise BadInput(
                f"the network was trained on {len(model.usual)} channels, but these frames have "
                f"{features.width}. Use the same front end for both."
            )
        inputs, context = _inputs(features.split(features.values), model)
        values = np.empty((len(features), len(model.network.biases[-1])), np.float32)
        for first in range(0, len(features), _FRAMES_AT_ONCE):
            rows = slice(first, first + _FRAMES_AT_ONCE)
            x = inputs[context[rows]]
            values[rows] = model.network.layers(x.reshape(len(x), -1))[-1]
        return features.replace(values=values, weights=np.ones(len(values)), kind=KIND)

    def _labels(self, features: Features, words: Words, progress: Progress) -> np.ndarray:
        """Return each frame's state, from an alignment with twice the states, merged in pairs."""
        states = 2 * self.states
        model = train(
            *trainable(features, words, states),
            states,
            gaussians=2,
            corrections=0,
            progress=progress,
        )
        score = scorer(model.mixtures, features.values, features.weights)
        fine = forced_states(model.topology, score, features.offsets, words)
        # The recognizer does not know a word of which no example was long enough.
        known = np.searchsorted(np.unique(words.words), model.topology.vocabulary)
        coarse = 1 + self.states * known[:, None] + np.arange(states) // 2
        return np.where(fine == UNALIGNED, UNALIGNED, np.append(SILENCE, coarse)[fine])


def running_cepstra(spectra: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Return one utterance's c0 ... cN and energy. No frame depends on a later one.

    Levels are measured from the peak so far. The mean is of the frames so far, counted by their
    loudness, and starts from the `usual` spectrum.
    """
    transform = cosine_transform(min(CEPSTRA, len(usual) - 1), len(usual)).T
    energy = np.log(np.exp(spectra).sum(axis=1, keepdims=True, dtype=float))
    fall = RELEASE * np.arange(len(spectra))[:, None]
    peak = np.maximum.accumulate(energy + fall) - fall
    cepstra = (spectra - peak) @ transform
    loudness, guess = np.exp(energy / 3), MEAN_FRAMES * np.exp(peak / 3)
    total = (loudness * cepstra).cumsum(axis=0) + guess * (usual @ transform)
    cepstra[:, 1:] -= MEAN_SHARE * total[:, 1:] / (loudness.cumsum(axis=0) + guess)
    return np.hstack([cepstra, 3 * np.maximum(energy - peak, -12)]).astype(np.float32)


def _inputs(spectra: list[np.ndarray], model: Classifier) -> tuple[np.ndarray, np.ndarray]:
    """Return the utterances' scaled cepstra, and the rows of them that form each frame's input."""
    cepstra = np.concatenate([running_cepstra(x, model.usual) for x in spectra])
    lengths = [len(x) for x in spectra]
    offsets, rows = offsets_of(lengths), np.arange(len(cepstra))
    first, last = offsets[:-1].repeat(lengths), offsets[1:].repeat(lengths) - 1
    # The taps pass over every second frame, so each takes in the one before it.
    cepstra = (cepstra + cepstra[np.maximum(rows - 1, first)]) / 2
    context = np.clip(rows[:, None] + TAPS, first[:, None], last[:, None])
    return (cepstra - model.centre) * model.scale, context


def _batches(
    examples: list[tuple[np.ndarray, np.ndarray]], model: Classifier, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield inputs and labels without end, from utterances drawn and perturbed a few at a time."""
    # Cut from one pool, as fresh noise would take as long as a layer.
    jitter = JITTER * rng.standard_normal((16 * BATCH, len(TAPS) * len(model.centre)), np.float32)
    while True:
        spectra, states, frames = [], [], 0
        while frames < 2 * BATCH * BATCHES_A_DRAW:
            x, y = examples[rng.integers(len(examples))]
            x, origins = perturbed(x, rng)
            spectra.append(x)
            states.append(y[origins])
            frames += len(x)
        (inputs, context), labels = _inputs(spectra, model), np.concatenate(states)
        odds = np.where(labels == SILENCE, SILENCE_WEIGHT, 1)
        for rows in rng.choice(frames, (BATCHES_A_DRAW, BATCH), p=odds / odds.sum()):
            noise = jitter[rng.integers(len(jitter) - BATCH) :][:BATCH]
            yield inputs.take(context[rows], axis=0).reshape(BATCH, -1) + noise, labels[rows]
