"""Removing each utterance's mean from its features."""

import numpy as np

from ..streams import Features

LOUDNESS_PER_C0 = {"plp": 1.0, "mfcc": 0.05}
"""The factor, by kind of cepstra, from c0 to the log of loudness, the cube root of energy."""
SPECTRAL_SHARE = 0.6
"""The usual share of the mean that is taken from c1 ... cN."""


def without_mean(features: Features, spectral: float = SPECTRAL_SHARE) -> Features:
    """Subtract the mean of the frames that arrived, as `Normalize` describes.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.mathematics.normalization import without_mean
        >>> sent = Features.of(("a",), np.array([0, 3]), np.c_[[1, 9, 3]], 0.01, "fbank")
        >>> arrived = sent.lose(np.array([False, True, False]))  # the mean of 1 and 3 is 2
        >>> without_mean(arrived).values[[0, 2], 0].tolist()
        [-1.0, 1.0]
    """
    known = features.weights > 0
    values = np.where(known, features.values, np.float32(0))
    trust = features.weights * ~features.missing[:, None]
    share = np.ones(features.width)
    if scale := LOUDNESS_PER_C0.get(features.kind):
        level = np.where(trust[:, -1] > 0, scale * values[:, -1], -1e30)
        loudness = _loudness(features, level)[:, None]
        trust = trust * loudness * np.ones(features.width, np.float32)
        # Pauses lie furthest from speech in c0, so there they must count least.
        trust[:, -1:] *= loudness
        share[:-1] = spectral
    mean = features.sums(trust * values) / np.maximum(features.sums(trust), 1e-30)
    values -= features.spread((share * mean).astype(np.float32))
    return features.replace(values=values * known)


def _loudness(features: Features, level: np.ndarray) -> np.ndarray:
    """Return each frame's loudness, as a share of the greatest in its utterance."""
    held = features.lengths > 0
    peaks = np.maximum.reduceat(level, features.offsets[:-1][held])
    return np.exp(level - peaks.repeat(features.lengths[held]))
