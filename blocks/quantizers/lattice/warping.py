"""A change of variables in which spectral distortion is nearly the same everywhere in a cluster.

Two LSFs that are close make a sharp peak, and their gap then needs a fine step. So LSF i becomes
y_i = x_i + WARP_STRENGTH × log(gap below / gap above). Narrow gaps widen, the density is nearer to
Gaussian, and every y stands for LSFs that are in order. Other features stay as they are.
"""

import numba
import numpy as np

from ...mathematics.lsf import ordered
from ...mathematics.spectra import sensitivities

WARP_STRENGTH = 0.5
_NEWTON_STEPS = 5


def warp(x: np.ndarray, kind: str) -> np.ndarray:
    """Return the warped values y of features, (frames, d)."""
    x = np.array(x, np.float64)
    if kind != "lsf":
        return x
    x = ordered(x)
    return x - WARP_STRENGTH * np.diff(np.log(_gaps(x)), axis=0).T


def unwarp(y: np.ndarray, kind: str) -> np.ndarray:
    """Return the features of warped values y, by Newton's method on the logs of the gaps."""
    if kind != "lsf":
        return y
    wanted = _gaps(y.astype(np.float32))
    logs = np.full_like(wanted, np.log(np.pi / len(wanted)))
    for _ in range(_NEWTON_STEPS):
        _newton_step(logs, np.exp(logs), wanted)
    ends = np.tri(len(logs)) @ np.exp(logs)
    return (ends[:-1] * (np.pi / ends[-1])).T


def error_roots(x: np.ndarray, kind: str) -> np.ndarray:
    """Return R, (frames, d, d), such that a small error e in y is a distortion of about |R e|."""
    frames, d = x.shape
    if kind != "lsf":
        return np.tile(np.eye(d), (frames, 1, 1))
    x = ordered(x.astype(np.float64))
    # An LSF at the very edge of the band has no sensitivity, and R must be invertible.
    weights = np.maximum(sensitivities(x), 1e-3)
    return np.sqrt(weights)[:, :, None] * _inverse_slopes(WARP_STRENGTH / _gaps(x)).T


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _inverse_slopes(pulls: np.ndarray) -> np.ndarray:
    """Return ∂x/∂y, (d, d, frames), given WARP_STRENGTH / gaps.

    It is the inverse of ∂y/∂x, which is symmetric and tridiagonal: 1 + pulls[i] + pulls[i + 1] on
    the diagonal, and −pulls[i] between rows i − 1 and i.
    """
    d, frames = len(pulls) - 1, pulls.shape[1]
    pivots, inverse = 1 + pulls[:-1] + pulls[1:], np.empty((d, d, frames))
    for i in range(1, d):
        for f in range(frames):
            pivots[i, f] -= pulls[i, f] ** 2 / pivots[i - 1, f]
    for i in range(d - 1, -1, -1):
        for j in range(d - 1, i - 1, -1):
            for f in range(frames):
                below = pulls[i + 1, f] * inverse[i + 1, j, f] if i + 1 < d else 0.0
                inverse[i, j, f] = inverse[j, i, f] = ((i == j) + below) / pivots[i, f]
    return inverse


def _gaps(x: np.ndarray) -> np.ndarray:
    """Return the gaps between neighbouring LSFs, and to 0 and π: (d + 1, frames)."""
    edges = np.empty((x.shape[1] + 2, len(x)), x.dtype)
    edges[0], edges[1:-1], edges[-1] = 0, x.T, np.pi
    return edges[1:] - edges[:-1]


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _newton_step(logs: np.ndarray, gaps: np.ndarray, wanted: np.ndarray) -> None:
    """Take one step towards gaps − WARP_STRENGTH × (second difference of logs) = wanted.

    The gaps are taken as linear in their logs. All arrays are (d + 1, frames). The system is
    tridiagonal, and `gaps` becomes its inverse pivots.
    """
    (rows, frames), strength, one = logs.shape, np.float32(WARP_STRENGTH), np.float32(1)
    for i in range(rows):
        diagonal = strength if i == 0 or i == rows - 1 else strength + strength
        row, pivots, target = logs[i], gaps[i], wanted[i]
        for f in range(frames):
            row[f] = target[f] + pivots[f] * (row[f] - one)
            pivots[f] += diagonal
        if i:
            above, its_pivots = logs[i - 1], gaps[i - 1]
            for f in range(frames):
                row[f] += strength * above[f]
                pivots[f] -= strength * strength * its_pivots[f]
        for f in range(frames):
            pivots[f] = one / pivots[f]
            row[f] *= pivots[f]
    for i in range(rows - 2, -1, -1):
        row, pivots, below = logs[i], gaps[i], logs[i + 1]
        for f in range(frames):
            row[f] += strength * pivots[f] * below[f]
