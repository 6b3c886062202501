"""Vector quantization of probabilities, by Kullback-Leibler divergence."""

import numba
import numpy as np
from pydantic import Field

from ...block import Block, Progress
from ...errors import BadInput
from ...layout import Layout
from ...streams import Features, Indices
from ..inputs import coded_layout, require_frames, require_quantizable
from .codebook import Codebook, as_codebook, seeds

_PASSES = 15
_MOST_FRAMES = 12_000  # that the codebook is designed on
_PRIOR_COUNT = 1e-4  # frames' worth of each class in each cell, so that every divergence is finite


class KlVq(Block):
    """Quantize frames of probabilities, such as `state_posteriors` gives.

    A frame p gets the vector c with the least divergence Σ p log(p / c), and each vector is the
    mean of its frames. With `feedback`, probability that one index fails to convey is added to the
    next frame, so that a class that is always second likeliest is sometimes sent.

    The codebook is designed by the hard clustering of Banerjee, Merugu, Dhillon and Ghosh,
    "Clustering with Bregman divergences", with the Kullback-Leibler divergence.
    """

    fit_ignores = ("feedback",)

    bits: int = Field(6, ge=1, le=10, description="The number of bits in a frame's index.")
    feedback: float = Field(
        0.6,
        ge=0,
        le=0.9,
        description="The share of a frame's error that is added to the next frame.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        features = inputs.get("features", {})
        if not (kind := features.get("kind", "posteriors")).endswith("posteriors"):
            raise BadInput(
                f"the features must be posteriors, but are of kind {kind}. "
                "Take them from 'state_posteriors', or use 'vq'."
            )
        return coded_layout(features, self.bits, mixture=False)

    def fit(self, features: Features, rng: np.random.Generator, progress: Progress) -> Codebook:
        require_frames(features, self.bits)
        _require_probabilities(features)
        require_quantizable(features, features.width)
        p = features.values[rng.permutation(len(features))[:_MOST_FRAMES]].astype(float)
        vectors = seeds(np.sqrt(p), 2**self.bits, rng) ** 2 + _PRIOR_COUNT
        for _ in progress(range(_PASSES)):
            indices = (p @ np.log(vectors).T).argmax(axis=1)
            sums = np.stack([np.bincount(indices, column, len(vectors)) for column in p.T], axis=1)
            vectors = (sums + _PRIOR_COUNT) / (sums + _PRIOR_COUNT).sum(axis=1, keepdims=True)
        origin, unit = np.zeros(features.width), np.eye(features.width)
        return as_codebook(features.kind, None, origin, unit, vectors, indices, prediction=0.0)

    def process(self, features: Features, model: Codebook) -> Indices:
        require_quantizable(features, model.width)
        _require_probabilities(features)
        logs = np.log(model.vectors).T
        fits, own = features.values @ logs, model.vectors @ logs
        return Indices.of(
            features, model, _encode_with_feedback(fits, own, features.offsets, self.feedback)
        )


@numba.njit(cache=True, nogil=True)
def _encode_with_feedback(
    fits: np.ndarray, own: np.ndarray, offsets: np.ndarray, feedback: float
) -> np.ndarray:
    """Return each frame's index, with a share of the last frame's error added to the frame.

    `fits` is Σ p log c for each frame p and vector c, and `own` the same for each vector as p. That
    sum is linear in p, so the error is carried in it too.
    """
    indices, carried = np.zeros(len(fits), np.int64), np.empty(len(own))
    for u in range(len(offsets) - 1):
        for t in range(offsets[u], offsets[u + 1]):
            for i in range(len(own)):
                error = carried[i] - own[indices[t - 1], i] if t > offsets[u] else 0.0
                carried[i] = fits[t, i] + feedback * error
                if carried[i] > carried[indices[t]]:
                    indices[t] = i
    return indices


def _require_probabilities(features: Features) -> None:
    values = features.values
    if (values < 0).any() or not np.allclose(values.sum(axis=1), 1, atol=1e-3):
        raise BadInput(
            "each frame must hold probabilities that add up to 1, but some do not. "
            "Take them straight from 'state_posteriors', or use 'vq'."
        )
