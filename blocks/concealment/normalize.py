"""Mean normalization."""

import numpy as np

from ..block import Block
from ..streams import Features


class Normalize(Block):
    """Subtract each utterance's mean, taken over the frames that arrived."""

    keeps_layout = True

    def process(self, features: Features) -> Features:
        trust = features.weights * ~features.missing[:, None]
        mean = features.sums(trust * features.values) / np.maximum(features.sums(trust), 1e-9)
        centred = features.values - features.spread(mean.astype(np.float32))
        return features.replace(values=centred * (features.weights > 0))
