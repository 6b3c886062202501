"""The two textbook concealers, which use the frames on both sides of a gap."""

import numpy as np

from ..block import Block
from ..streams import Features


class Nearest(Block):
    """Copy the nearest frame that arrived, or the earlier of two that are equally near.

    The first half of a gap repeats the frame before it, and the second half the frame after it, as
    in ETSI ES 201 108, "Distributed speech recognition; Front-end feature extraction algorithm;
    Compression algorithms". Follow it with `deltas` and `rule: filled`.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.concealment import Nearest
        >>> sent = Features.of(("a",), np.array([0, 5]), np.c_[[0, 9, 9, 9, 4]], 0.01, "plp")
        >>> Nearest().process(sent.lose(sent.values[:, 0] == 9)).values.ravel().tolist()
        [0.0, 0.0, 0.0, 4.0, 4.0]
    """

    keeps_layout = True

    def process(self, features: Features) -> Features:
        before, after, along = _gaps(features)
        return features.filled(features.values.take(np.where(along <= 0.5, before, after), axis=0))


class Linear(Block):
    """Interpolate linearly between the frames that arrived before and after each gap.

    Interpolation is among the methods of Milner, "Robust speech recognition in burst-like packet
    loss". A gap at either end of an utterance repeats its one neighbour. Follow it with `deltas`
    and `rule: filled`.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.concealment import Linear
        >>> sent = Features.of(("a",), np.array([0, 5]), np.c_[[0, 9, 9, 9, 4]], 0.01, "plp")
        >>> Linear().process(sent.lose(sent.values[:, 0] == 9)).values.ravel().tolist()
        [0.0, 1.0, 2.0, 3.0, 4.0]
    """

    keeps_layout = True

    def process(self, features: Features) -> Features:
        before, after, along = _gaps(features)
        first, last = (features.values.take(rows, axis=0) for rows in (before, after))
        return features.filled(first + along[:, None] * (last - first))


def _gaps(features: Features) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows that arrived on each side of each frame, and how far along it lies."""
    before, after = features.last_received(), features.next_received()
    span = after - before
    along = (np.arange(len(features)) - before) * (span > 0) / np.maximum(span, 1)
    return before, after, along.astype(np.float32)
