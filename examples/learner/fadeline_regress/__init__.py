"""A block that learns."""

from typing import NamedTuple

import numpy as np

from fadeline.blocks import Block, Features


class Model(NamedTuple):
    """Plain arrays, so that Fadeline can cache it."""

    mean: np.ndarray
    slope: np.ndarray


class Regress(Block):
    """Let a repeated frame decay towards the mean, each feature as fast as it does in training."""

    def fit(self, features: Features) -> Model:
        mean = features.values[~features.missing].mean(axis=0)
        arrived = ~features.missing
        later = np.flatnonzero((features.position > 0) & arrived & np.roll(arrived, 1))
        x, y = features.values[later - 1] - mean, features.values[later] - mean
        return Model(mean, ((x * y).sum(axis=0) / ((x * x).sum(axis=0) + 1e-9)).clip(0, 1))

    def process(self, features: Features, model: Model) -> Features:
        source = features.last_received()
        kept = model.slope ** abs(np.arange(len(features)) - source)[:, None]
        return features.filled(model.mean + kept * (features.values[source] - model.mean), kept)
