"""The volume of a code point's cell, as the inverse of a mixture that models their density."""

import numba
import numpy as np

from ..mathematics.lanes import LANES, exp, filled, greatest, in_lanes, load, store
from ..mixtures import Gaussians


def log_volumes(density: Gaussians, points: np.ndarray) -> np.ndarray:
    """Return −log Λ(X) for each code point, up to a constant: eq. 12 of Subramaniam et al."""
    largest, sums = _sum_terms(in_lanes(points - density.centre), density.maps, density.peaks)
    return -np.add(largest, np.log(sums), dtype=float).ravel()[: len(points)]


@numba.njit(cache=True, nogil=True)
def _sum_terms(x: np.ndarray, maps: np.ndarray, peaks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's largest log term, and the sum of its terms relative to that one."""
    (groups, d, _), m = x.shape, len(maps)
    largest, sums = np.empty((groups, LANES), np.float32), np.empty((groups, LANES), np.float32)
    terms = np.empty((m, LANES), np.float32)
    for g in range(groups):
        top, total = filled(-np.inf), filled(0.0)
        for c in range(m):
            term = filled(peaks[c, 0])
            for j in range(d):
                white = filled(maps[c, j, d])
                for k in range(j + 1):  # The whitening matrix is lower triangular.
                    white += maps[c, j, k] * load(x, (g, k))
                term -= 0.5 * white * white
            store(terms, c, term)
            top = greatest(top, term)
        for c in range(m):
            total += exp(load(terms, c) - top)
        store(largest, g, top)
        store(sums, g, total)
    return largest, sums
