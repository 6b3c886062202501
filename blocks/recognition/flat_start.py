"""A first alignment, made before there is any model."""

import numpy as np

from ..streams import Features
from .estimation import T
from .topology import SILENCE

_EDGE = 3
"""Frames at each end of an utterance that are taken as examples of silence."""


def loudness(features: Features, centre: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """For each frame, a number that is higher in speech than in silence.

    No column need be energy: this is the direction in which all frames differ from those at the
    ends of utterances.
    """
    gamma = np.broadcast_to(features.weights, features.values.shape)
    x = np.where(gamma > 0, features.values, centre) - centre
    position = features.position
    edge = (position < _EDGE) | (position >= features.spread(features.lengths) - _EDGE)
    # Averaging both ends cancels the derivatives of onsets and decays.
    quiet = (gamma[edge] * x[edge]).sum(axis=0, dtype=float) / (gamma[edge].sum(axis=0) + 1e-9)
    return x @ (-quiet / variance).astype(np.float32)


def first_path(chain: np.ndarray, loud: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """Each frame's place in `chain`: the loud frames are shared equally among the words' states."""
    places = np.flatnonzero(chain != SILENCE)
    if not len(places):
        return np.zeros(len(loud), np.int64)
    t = np.arange(len(loud))
    loud = np.interp(t, t[heard], loud[heard])
    threshold = (loud.min() + loud.max()) / 2
    for _ in range(5):
        if (above := loud > threshold).any() and not above.all():
            threshold = (loud[above].mean() + loud[~above].mean()) / 2
    # Weak consonants stand beside the loud frames.
    d = T["dil"]
    speech = np.convolve(loud > threshold, np.ones(2 * d + 1))[d : d + len(t)] > 0
    if (short := len(places) - speech.sum()) > 0:
        speech[np.argsort(np.where(speech, np.inf, -loud), kind="stable")[:short]] = True
    count = np.cumsum(speech)
    path = places[np.maximum(count - 1, 0) * len(places) // count[-1]]
    return np.where(speech, path, -1 - path)
