"""Dynamic features, computed at the receiver from what arrived."""

from typing import Literal

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..streams import Features


class Deltas(Block):
    """Append derivatives, as in section 4.3 of Bernard and Alwan.

    A derivative is the least-squares slope through the received frames within `width` of this
    one, so it is one-sided next to a missing frame. With fewer than two such frames, or on a
    frame that has no weight itself, its weight is zero. The rule `good-bad` also gives it weight
    zero from two consecutive lost frames until two consecutive frames arrive.
    """

    width: int = Field(1, ge=1, le=50, description="Frames used on each side.")
    order: int = Field(2, ge=1, le=3, description="1 for derivatives, 2 for accelerations too.")
    rule: Literal["good-bad", "received"] = Field(
        "good-bad", description="Whether the channel's state gates the derivatives."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        layout = dict(inputs["features"])
        if "width" in layout:
            layout["width"] *= self.order + 1
        if "kind" in layout:
            layout["kind"] += " with deltas"
        return layout

    def process(self, features: Features) -> Features:
        frames, width = features.values.shape
        values = np.empty((frames, self.order + 1, width), np.float32)
        weights = np.empty_like(values)
        values[:, 0], weights[:, 0] = features.values, features.weights
        # The mean of each frame's weights; a product is far faster than a sum over short rows.
        trust = features.weights @ np.ones(features.weights.shape[1], np.float32)
        trust /= features.weights.shape[1]
        wanted = trust > 0
        if self.rule == "good-bad":
            wanted &= ~bad_state(features.missing, features.offsets)
        trust *= ~features.missing
        for order in range(1, self.order + 1):
            trust = _slopes(values, weights, order, trust, wanted, features.offsets, self.width)
        shape, kind = (frames, (self.order + 1) * width), f"{features.kind} with deltas"
        return features.replace(
            values=values.reshape(shape), weights=weights.reshape(shape), kind=kind
        )


@numba.njit(cache=True, nogil=True)
def bad_state(missing: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The receiver's view of the channel, which changes only when two consecutive frames agree."""
    bad = np.zeros(len(missing), np.bool_)
    for u in range(len(offsets) - 1):
        for t in range(offsets[u] + 1, offsets[u + 1]):
            bad[t] = missing[t] if missing[t] == missing[t - 1] else bad[t - 1]
    return bad


@numba.njit(cache=True, nogil=True)
def _slopes(
    values: np.ndarray,
    weights: np.ndarray,
    order: int,
    trust: np.ndarray,
    wanted: np.ndarray,
    offsets: np.ndarray,
    width: int,
) -> np.ndarray:
    """Fill one order from the order below. A slope is trusted as its frames are on average."""
    slope_trust = np.zeros(len(trust), np.float32)
    for u in range(len(offsets) - 1):
        for t in range(offsets[u], offsets[u + 1]):
            first, end = max(t - width, offsets[u]), min(t + width + 1, offsets[u + 1])
            n = total = moment = square = 0.0
            for s in range(first, end):
                if trust[s] > 0:
                    n += 1
                    total += trust[s]
                    moment += s - t
                    square += (s - t) ** 2
            if n >= 2 and wanted[t]:
                slope_trust[t] = total / n
            for k in range(values.shape[2]):
                values[t, order, k] = 0
                weights[t, order, k] = slope_trust[t]
            for s in range(first, end):
                if trust[s] > 0 and slope_trust[t] > 0:
                    share = np.float32((n * (s - t) - moment) / (n * square - moment**2))
                    for k in range(values.shape[2]):
                        values[t, order, k] += share * values[s, order - 1, k]
    return slope_trust
