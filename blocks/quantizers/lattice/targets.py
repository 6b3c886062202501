"""Where a frame lies in a cluster's lattice, and what a step away from there costs.

The work is done for 32 frames at once, each with a cluster of its own. The frames are the lanes,
which are the last axis of every array here. The shapes below leave that axis out.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from ...mathematics.lanes import LANES, filled, less, load, sqrt, store, where
from .lattices import EXPANSION, Cells

_NEWTON_STEPS = 5
_RIM = 1 / (1 - EXPANSION)  # the squared radius of the unit ball once it is expanded

_kernel = numba.njit(cache=True, nogil=True, fastmath={"contract"})


class Targets(NamedTuple):
    """The squared error of a cluster's points, for each frame.

    A point at z along the cluster's axes has the error |(z − frame) @ effects|². For a lattice
    point u near the centre, that is about overload + |(u − centre) @ L √D|².
    """

    frames: np.ndarray
    """The frame along the cluster's axes, (d,)."""
    effects: np.ndarray
    """The distortion that a step on each axis makes, as the rows of (d, d)."""
    centres: np.ndarray
    """The spot in the ellipsoid nearest the frame, in lattice coordinates: (d,)."""
    overloads: np.ndarray
    """The squared error of that spot."""
    factors: np.ndarray
    """D on the diagonal and L below it, (d, d). The diagonal of L is 1."""


@_kernel
def targets_of(y: np.ndarray, roots: np.ndarray, clusters: np.ndarray, cells: Cells) -> Targets:
    """Return the targets of at most 32 warped frames, (frames, d), given their `error_roots`."""
    d = y.shape[1]
    frames, units = np.zeros((d, LANES), np.float32), np.ones((d, LANES), np.float32)
    axes, effects = np.zeros_like(roots), np.empty_like(roots)
    for f, c in enumerate(clusters):
        for k in range(d):
            along = 0.0
            for j in range(d):
                along += (y[f, j] - cells.means[c, j]) * cells.inverses[c, j, k]
                axes[k, j, f] = cells.axes[c, k, j]
            frames[k, f], units[k, f] = along, cells.units[c, k]
    for k in range(d):
        for j in range(d):
            store(effects, (k, j), _dot(axes[k], roots[j]))
    spots = _project_inside(frames, effects)
    misses, overloads = _effect_of(spots - frames, effects), np.empty(LANES, np.float32)
    store(overloads, (), _dot(misses, misses))
    centres, steps = _linearize(spots, effects, units)
    return Targets(frames, effects, centres, overloads, _gram_schmidt(steps))


@numba.njit
def _dot(a: np.ndarray, b: np.ndarray) -> Any:
    total = filled(0.0)
    for j in range(len(a)):
        total += load(a, j) * load(b, j)
    return total


@_kernel
def _effect_of(along: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Return along @ effects."""
    product = np.empty_like(along)
    for j in range(len(along)):
        total = filled(0.0)
        for k in range(len(along)):
            total += load(along, k) * load(effects, (k, j))
        store(product, j, total)
    return product


@_kernel
def _project_inside(frames: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Return the spot in the ellipsoid nearest the frame, by Newton's method on a multiplier."""
    weights, spots, multiplier = np.empty_like(frames), np.empty_like(frames), filled(0.0)
    for k in range(len(frames)):
        store(weights, k, _dot(effects[k], effects[k]))
    for _ in range(_NEWTON_STEPS):
        square = slope = filled(0.0)
        for k in range(len(frames)):
            shrinkage = 1 / (load(weights, k) + multiplier)
            spot = load(frames, k) * load(weights, k) * shrinkage
            store(spots, k, spot)
            square += spot * spot
            slope += spot * spot * shrinkage
        is_outside = less(1.001 * _RIM, square)
        multiplier += where(is_outside, (sqrt(square / _RIM) - 1) * square / slope, 0)
    return spots


@_kernel
def _linearize(
    spots: np.ndarray, effects: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the spot in lattice coordinates, and the effects of a lattice step from there.

    The radial compander stretches every step, and most of all one along the radius.
    """
    centres, steps = np.empty_like(spots), np.empty_like(effects)
    gain, radial = sqrt(1 + EXPANSION * _dot(spots, spots)), _effect_of(spots, effects)
    for k in range(len(spots)):
        scale = gain * load(units, k)
        store(centres, k, load(spots, k) / scale)
        for j in range(len(spots)):
            stretch = EXPANSION * load(spots, k) * load(radial, j)
            store(steps, (k, j), scale * (load(effects, (k, j)) + stretch))
    return centres, steps


@_kernel
def _gram_schmidt(steps: np.ndarray) -> np.ndarray:
    """Return the factors of steps @ stepsᵀ = L D Lᵀ. The steps are left orthogonal."""
    d, factors = len(steps), np.empty_like(steps)
    for k in range(d):
        square = _dot(steps[k], steps[k])
        store(factors, (k, k), square)
        for i in range(k + 1, d):
            share = _dot(steps[k], steps[i]) / square
            store(factors, (i, k), share)
            for j in range(d):
                store(steps, (i, j), load(steps, (i, j)) - share * load(steps, (k, j)))
    return factors
