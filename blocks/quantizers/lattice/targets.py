"""Where a frame lies in a cluster's lattice, and what a step away from there costs.

Each of n frames has a cluster of its own. The frames go last in every array, in float32, so that
one instruction serves many.
"""

from typing import NamedTuple

import numba
import numpy as np

from .lattices import EXPANSION, Cells

_NEWTON_STEPS = 5
# A plain Python number would turn a kernel's float32 arithmetic into float64.
_EXPANSION, _RIM, _ONE = np.float32([EXPANSION, 1 / (1 - EXPANSION), 1])

_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


class Targets(NamedTuple):
    """The squared error of a cluster's points, for each of n frames.

    A point at z along the cluster's axes has the error |(z − frame) @ effects|². For a lattice
    point u near the centre, that is about overload + |(u − centre) @ L √D|².
    """

    frames: np.ndarray
    """The frame along the cluster's axes, (d, n)."""
    effects: np.ndarray
    """The distortion that a step on each axis makes, as the rows of (d, d, n)."""
    centres: np.ndarray
    """The spot in the ellipsoid nearest the frame, in lattice coordinates: (d, n)."""
    overloads: np.ndarray
    """The squared error of that spot, (n,)."""
    factors: np.ndarray
    """D on the diagonal and L below it, (d, d, n). The diagonal of L is 1."""


@_kernel
def targets_of(y: np.ndarray, roots: np.ndarray, clusters: np.ndarray, cells: Cells) -> Targets:
    """Return the targets of warped frames, (n, d), whose `error_roots` are (d, d, n)."""
    n, d = y.shape
    frames, units = np.empty((d, n), np.float32), np.empty((d, n), np.float32)
    axes, effects = np.empty_like(roots), np.empty_like(roots)
    for f, c in enumerate(clusters):
        for k in range(d):
            along = 0.0
            for j in range(d):
                along += (y[f, j] - cells.means[c, j]) * cells.inverses[c, j, k]
                axes[k, j, f] = cells.axes[c, k, j]
            frames[k, f], units[k, f] = along, cells.units[c, k]
    for k in range(d):
        for j in range(d):
            _dots(axes[k], roots[j], effects[k, j])
    spots = _project_inside(frames, effects)
    misses, overloads = _effect_of(spots - frames, effects), np.empty(n, np.float32)
    _dots(misses, misses, overloads)
    centres, steps = _linearize(spots, effects, units)
    return Targets(frames, effects, centres, overloads, _gram_schmidt(steps))


@_kernel
def _dots(a: np.ndarray, b: np.ndarray, products: np.ndarray) -> None:
    """Write the dot product of each column of a with that of b."""
    for f in range(len(products)):
        products[f] = 0
    for j in range(len(a)):
        for f in range(len(products)):
            products[f] += a[j, f] * b[j, f]


@_kernel
def _effect_of(along: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Return along @ effects for each frame, (d, n)."""
    (d, n), total = along.shape, np.zeros_like(along)
    for k in range(d):
        for j in range(d):
            for f in range(n):
                total[j, f] += along[k, f] * effects[k, j, f]
    return total


@_kernel
def _project_inside(frames: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Return the spot in the ellipsoid nearest each frame, by Newton's method on a multiplier."""
    d, n = frames.shape
    weights, spots = np.empty_like(frames), np.empty_like(frames)
    for k in range(d):
        _dots(effects[k], effects[k], weights[k])
    multipliers = np.zeros(n, np.float32)
    for _ in range(_NEWTON_STEPS):
        squares, slopes = np.zeros(n, np.float32), np.zeros(n, np.float32)
        for k in range(d):
            for f in range(n):
                shrinkage = _ONE / (weights[k, f] + multipliers[f])
                spot = spots[k, f] = frames[k, f] * weights[k, f] * shrinkage
                squares[f] += spot * spot
                slopes[f] += spot * spot * shrinkage
        for f in range(n):
            if squares[f] > 1.001 * _RIM:
                multipliers[f] += (np.sqrt(squares[f] / _RIM) - _ONE) * squares[f] / slopes[f]
    return spots


@_kernel
def _linearize(
    spots: np.ndarray, effects: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the spots in lattice coordinates, and the effects of a lattice step from there.

    The radial compander stretches every step, and most of all one along the radius.
    """
    d, n = spots.shape
    centres, steps, squares = np.empty_like(spots), np.empty_like(effects), np.empty(n, np.float32)
    _dots(spots, spots, squares)
    radial = _effect_of(spots, effects)
    for k in range(d):
        scales = units[k] * np.sqrt(_ONE + _EXPANSION * squares)
        for f in range(n):
            centres[k, f] = spots[k, f] / scales[f]
        for j in range(d):
            for f in range(n):
                stretch = _EXPANSION * spots[k, f] * radial[j, f]
                steps[k, j, f] = scales[f] * (effects[k, j, f] + stretch)
    return centres, steps


@_kernel
def _gram_schmidt(steps: np.ndarray) -> np.ndarray:
    """Return the factors of steps @ stepsᵀ = L D Lᵀ. The steps are left orthogonal."""
    (d, _, n), factors = steps.shape, np.empty_like(steps)
    for k in range(d):
        step, square = steps[k], factors[k, k]
        _dots(step, step, square)
        for i in range(k + 1, d):
            later, share = steps[i], factors[i, k]
            _dots(step, later, share)
            for f in range(n):
                share[f] /= square[f]
            for j in range(d):
                for f in range(n):
                    later[j, f] -= share[f] * step[j, f]
    return factors
