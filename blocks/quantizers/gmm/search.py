"""Encoding a frame with every cluster's grid, and keeping the best."""

import numba
import numpy as np

from ...mathematics.lanes import LANES, filled, in_lanes, less, load, store, where
from ...mathematics.spectra import sensitivities, spectral_distortion
from .companders import Companders

MARGIN = 1.3
"""The factor over the least weighted error within which a cluster's spectrum is computed."""

_FRAMES_AT_ONCE = 4096  # bounds the memory


def encode(quantizer: Companders, values: np.ndarray, margin: float = MARGIN) -> np.ndarray:
    """Return each frame's index of least spectral distortion for LSFs, or else squared error."""
    indices = np.empty(len(values), np.int64)
    for first in range(0, len(values), _FRAMES_AT_ONCE):
        rows = slice(first, first + _FRAMES_AT_ONCE)
        x = np.array(values[rows], np.float32)
        if quantizer.kind == "lsf":
            indices[rows] = _least_distortion(quantizer, x, margin)
        else:
            shortlists, _ = _shortlists(quantizer, x, np.ones_like(x), margin=1.0)
            indices[rows] = shortlists[:, 0]
    return indices


def _least_distortion(quantizer: Companders, lsf: np.ndarray, margin: float) -> np.ndarray:
    shortlists, counts = _shortlists(quantizer, lsf, sensitivities(lsf), margin)
    best = shortlists[:, 0].copy()
    for count in np.unique(counts[counts > 1]):
        rows = np.flatnonzero(counts == count)
        points = quantizer.points(shortlists[rows, :count].ravel()).reshape(len(rows), count, -1)
        best[rows] = shortlists[rows, spectral_distortion(lsf[rows], points).argmin(axis=1)]
    return best


def _shortlists(
    q: Companders, x: np.ndarray, weights: np.ndarray, margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices whose weighted squared error is within the margin of a frame's least.

    Frame f's are the first counts[f] in row f of the shortlists, (frames, m).
    """
    tables = in_lanes(np.moveaxis(q.tables, -1, 0), padding=np.inf)
    grids = in_lanes(q.means), in_lanes(q.axes), tables, q.levels.max(axis=0)
    return _search(x, weights, margin, grids, q.firsts, np.cumprod(q.levels, axis=1) // q.levels)


@numba.njit(cache=True, nogil=True)
def _search(
    x: np.ndarray,
    weights: np.ndarray,
    margin: float,
    grids: tuple[np.ndarray, ...],
    firsts: np.ndarray,
    strides: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    (m, d), groups = strides.shape, len(grids[0])
    shortlists, counts = np.empty((len(x), m), np.int64), np.zeros(len(x), np.int64)
    cells, errors = np.empty((groups, d, LANES), np.float32), np.empty((groups, LANES), np.float32)
    misses, of_cluster = np.empty((d, LANES), np.float32), errors.reshape(-1)[:m]
    for f in range(len(x)):
        _quantize(x[f], weights[f], grids, misses, cells, errors)
        bound = margin * of_cluster.min()
        for c in range(m):
            # An error that overflowed to NaN passes too, so that no shortlist is empty.
            if not of_cluster[c] > bound:
                index = firsts[c]
                for k in range(d):
                    index += int(cells[c // LANES, k, c % LANES]) * strides[c, k]
                shortlists[f, counts[f]] = index
                counts[f] += 1
    return shortlists, counts


@numba.njit(inline="always")
def _quantize(
    x: np.ndarray,
    weights: np.ndarray,
    grids: tuple[np.ndarray, ...],
    misses: np.ndarray,
    cells: np.ndarray,
    errors: np.ndarray,
) -> None:
    """Write one frame's cells and weighted squared error, with a cluster in each lane."""
    means, axes, tables, most_levels = grids
    for g in range(len(means)):
        for k in range(len(x)):
            along = filled(0.0)
            for j in range(len(x)):
                along += load(axes, (g, k, j)) * (x[j] - load(means, (g, j)))
            cell, point = filled(0.0), load(tables, (g, k, 0))
            for level in range(1, most_levels[k]):
                is_past = less(load(tables, (g, k, 2 * level - 1)), along)
                cell = where(is_past, level, cell)
                point = where(is_past, load(tables, (g, k, 2 * level)), point)
            store(cells, (g, k), cell)
            store(misses, k, point - along)
        error = filled(0.0)
        for j in range(len(x)):
            miss = filled(0.0)
            for k in range(len(x)):
                miss += load(axes, (g, k, j)) * load(misses, k)
            error += weights[j] * miss * miss
        store(errors, g, error)
