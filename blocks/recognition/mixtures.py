"""Diagonal Gaussian mixtures, and the weighted state scores of Bernard and Alwan."""

from typing import Literal, NamedTuple

import numpy as np
from numba import njit

from .topology import Scorer

Weighting = Literal["per-feature", "per-frame"]


class Mixtures(NamedTuple):
    """A mixture for each state. State s owns Gaussians offsets[s] to offsets[s + 1]."""

    offsets: np.ndarray
    shares: np.ndarray
    """(gaussians,) the mixture weights."""
    means: np.ndarray
    """(gaussians, width)."""
    variances: np.ndarray
    """(gaussians, width)."""
    centre: np.ndarray
    """(width,) float32, subtracted before squaring so that single precision is enough."""

    def stacked(self) -> np.ndarray:
        """A row for each Gaussian, whose product with `moments` is its weighted log density."""
        means, precisions = self.means - self.centre, 1 / self.variances
        constants = -0.5 * (means**2 * precisions + np.log(2 * np.pi * self.variances))
        terms = [-0.5 * precisions, means * precisions, constants, np.log(self.shares)[:, None]]
        return np.concatenate(terms, axis=1, dtype=np.float32)


def scorer(
    mixtures: Mixtures,
    values: np.ndarray,
    weights: np.ndarray,
    weighting: Weighting = "per-feature",
) -> Scorer:
    """Scores these frames by eq. 5 (per-feature) or eq. 4 (per-frame).

    In eq. 5 each γ multiplies one feature's log density inside each Gaussian. In eq. 4 the mean
    of a frame's γ multiplies the log of the whole mixture, less any features of weight zero.
    """
    stacked, sizes = mixtures.stacked(), np.diff(mixtures.offsets)

    def score(rows: slice, states: np.ndarray) -> np.ndarray:
        gamma = weights[rows]
        inner = gamma if weighting == "per-feature" else np.sign(gamma)
        model = stacked
        if not np.array_equal(states, np.arange(len(sizes))):
            shift = mixtures.offsets[states + 1] - np.cumsum(sizes[states])
            model = stacked[np.repeat(shift, sizes[states]) + np.arange(sizes[states].sum())]
        densities = model @ moments(values[rows], inner, mixtures.centre).T
        peaks, sums = np.empty((2, len(states), len(gamma)), np.float32)
        _sum_exp(densities, sizes[states], peaks, sums)
        peaks += np.log(sums, out=sums)
        if weighting == "per-frame":
            peaks *= gamma.mean(axis=1)
        return np.ascontiguousarray(peaks.T)

    return score


def moments(values: np.ndarray, weights: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """[γx², γx, γ, 1] for each frame, where x is measured from `centre`."""
    out = np.empty((len(values), 3 * len(centre) + 1), np.float32)
    # Read-only views of one shape, so that the kernel is compiled once.
    arrays = [np.ascontiguousarray(a, np.float32).view() for a in (values, weights, centre)]
    for array in arrays:
        array.flags.writeable = False
    _moments(*arrays, out)
    return out


@njit(cache=True, nogil=True)
def _moments(values: np.ndarray, weights: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    width, shared = len(centre), weights.shape[1] == 1
    for t in range(len(values)):
        for k in range(width):
            gamma = weights[t, 0 if shared else k]
            x = values[t, k] - centre[k] if gamma > 0 else np.float32(0)
            out[t, k], out[t, width + k], out[t, 2 * width + k] = gamma * x * x, gamma * x, gamma
        out[t, 3 * width] = 1


@njit(cache=True, nogil=True, fastmath=True)
def _sum_exp(densities: np.ndarray, sizes: np.ndarray, peaks: np.ndarray, sums: np.ndarray) -> None:
    """For each state and frame, the greatest log density, and Σ exp(density − greatest)."""
    f, first = np.float32, 0
    for s in range(len(sizes)):
        peak, total = peaks[s], sums[s]
        for t in range(len(peak)):
            peak[t], total[t] = densities[first, t], 0
        for g in range(first + 1, first + sizes[s]):
            for t in range(len(peak)):
                peak[t] = max(peak[t], densities[g, t])
        for g in range(first, first + sizes[s]):
            for t in range(len(peak)):
                # exp(x) as exp(x / 32) ** 32, within 3e-6: a call to exp would not vectorize.
                x = max(densities[g, t] - peak[t], f(-20)) * f(1 / 32)
                y = f(1) + x * (f(1) + x * (f(1 / 2) + x * (f(1 / 6) + x * f(1 / 24))))
                y *= y
                y *= y
                y *= y
                y *= y
                total[t] += y * y
        first += sizes[s]
