"""Derivatives of features, as least-squares slopes through the frames that can be used."""

from typing import Literal

import numba
import numpy as np
from numba.extending import register_jitable

from ..layout import Layout
from ..streams import Features

Rule = Literal["good-bad", "received", "filled"]


def layout_with_derivatives(features: Layout, order: int) -> Layout:
    """Return the layout that `with_derivatives` gives to features of this layout."""
    layout = dict(features)
    if "width" in layout:
        layout["width"] *= order + 1
    if "kind" in layout:
        layout["kind"] += " with deltas"
    return layout


def with_derivatives(features: Features, reach: int, order: int, rule: Rule) -> Features:
    """Append `order` derivatives, each over `reach` frames on both sides. See `Deltas`.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.mathematics.derivatives import with_derivatives
        >>> ramp = Features.of(("a",), np.array([0, 3]), np.c_[[0, 2, 4]], 0.01, "plp")
        >>> with_derivatives(ramp, reach=1, order=1, rule="received").values.tolist()
        [[0.0, 2.0], [2.0, 2.0], [4.0, 2.0]]
    """
    frames, width = features.values.shape
    values = np.empty((frames, order + 1, width), np.float32)
    weights = np.empty_like(values)
    values[:, 0], weights[:, 0] = features.values, features.weights
    # The mean of each frame's weights; a product is far faster than a sum over short rows.
    trust = features.weights @ np.ones(features.weights.shape[1], np.float32)
    trust /= features.weights.shape[1]
    wanted = trust > 0
    if rule == "good-bad":
        wanted &= ~bad_state(features.missing, features.offsets)
    if rule != "filled":
        trust *= ~features.missing
    for degree in range(1, order + 1):
        trust = _slopes(values, weights, degree, trust, wanted, features.offsets, reach)
    shape, kind = (frames, (order + 1) * width), f"{features.kind} with deltas"
    return features.replace(values=values.reshape(shape), weights=weights.reshape(shape), kind=kind)


def slope_taps(reach: int) -> np.ndarray:
    """Return the filter that gives the slope where all frames from -reach to reach can be used.

    Example:

        >>> from fadeline.blocks.mathematics.derivatives import slope_taps
        >>> slope_taps(2).tolist()  # each lag over Σ lag² = 10
        [-0.2, -0.1, 0.0, 0.1, 0.2]
    """
    lags = range(-reach, reach + 1)
    square = sum(lag**2 for lag in lags)
    return np.array([_slope_tap(lag, len(lags), 0, square) for lag in lags])


@register_jitable
def _slope_tap(lag: int, n: float, moment: float, square: float) -> float:
    """Return one frame's factor in a slope through n frames, given Σ lag and Σ lag² over them."""
    return (n * lag - moment) / (n * square - moment**2)


@numba.njit(cache=True, nogil=True)
def bad_state(missing: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return true where the receiver takes the channel to be bad.

    The state changes only when two consecutive frames are both lost or both received.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.derivatives import bad_state
        >>> missing = np.array([0, 1, 0, 1, 1, 0, 0], bool)
        >>> bad_state(missing, np.array([0, 7])).astype(int).tolist()
        [0, 0, 0, 0, 1, 1, 0]
    """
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
    """Fill one order from the order below, and return each slope's weight.

    That is the mean weight of its frames, times the standard error that the whole window would give
    over its own. A slope has a variance in proportion to 1 / Σ (lag - mean lag)² over its frames.
    """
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
                # At width 1 the weights are those of Bernard and Alwan.
                if width > 1 and n < end - first:
                    whole = ((end - first) ** 3 - (end - first)) / 12
                    slope_trust[t] *= np.sqrt((square - moment**2 / n) / whole)
            for k in range(values.shape[2]):
                values[t, order, k] = 0
                weights[t, order, k] = slope_trust[t]
            for s in range(first, end):
                if trust[s] > 0 and slope_trust[t] > 0:
                    share = np.float32(_slope_tap(s - t, n, moment, square))
                    for k in range(values.shape[2]):
                        values[t, order, k] += share * values[s, order - 1, k]
    return slope_trust
