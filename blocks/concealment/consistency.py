"""Finding the errors that a short CRC misses, by how unlike speech they are."""

import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..streams import Features


class ConsistencyCheck(Block):
    """Mark a pair of frames as missing if it lies next to a loss and its two frames are too unlike.

    This is in the style of ETSI ES 201 108, "Distributed speech recognition; Front-end feature
    extraction algorithm; Compression algorithms". Two frames are too unlike if, in two or more of
    their pairs of features, one changes by more than its threshold. The test applies to the pair of
    frames before a loss, and to those after it until one passes.
    """

    quantile: float = Field(
        0.998,
        gt=0,
        le=1,
        description="The quantile of the changes in training that sets each threshold.",
    )

    keeps_layout = True

    def fit(self, features: Features) -> np.ndarray:
        changes = _changes(features)[~features.missing]
        if not len(changes):
            raise BadInput("the training speech has no frames to learn from.")
        return np.quantile(changes, self.quantile, axis=0)

    def process(self, features: Features, model: np.ndarray) -> Features:
        too_large = np.pad(_changes(features) > model, ((0, 0), (0, features.width % 2)))
        unlike = (too_large[:, ::2] | too_large[:, 1::2]).sum(axis=1) >= 2
        missing, rows = features.missing, np.arange(len(features))
        last_loss, next_loss = features.nearest(missing)
        last_good, _ = features.nearest(~(unlike | missing))
        is_before = (next_loss >= 0) & (next_loss - rows <= 2)
        return features.lose(unlike & (is_before | (last_loss > last_good)))


def _changes(features: Features) -> np.ndarray:
    """Return how far each frame is from the other of its pair, or 0 if it has none."""
    partner = np.minimum(features.position ^ 1, features.spread(features.lengths) - 1)
    return abs(features.values - features.values[features.spread(features.offsets[:-1]) + partner])
