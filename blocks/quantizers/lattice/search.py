"""Encoding a frame: a sphere search in the likeliest clusters, then the true distortion."""

from typing import NamedTuple

import numba
import numpy as np

from ...mathematics.lanes import LANES, in_lanes
from ...mathematics.spectra import spectral_distortion
from ...mixtures import Gaussians
from .ellipsoids import BUDGET, cost
from .lattices import Cells, Lattices, expand, indices_of
from .targets import Targets, targets_of
from .warping import error_roots, warp

CLUSTERS = 8
"""The number of clusters searched for each frame."""
SHORTLIST_SIZE = 3
"""The number of points whose spectra are compared for each frame."""
SEARCH_MARGIN = 1.5
"""The factor over the least squared error that the search covers, as it only estimates errors."""
PRUNING = 0.75
"""The share of the squared radius that is held back for the coordinates not yet chosen.

A path that has spent nearly all of the radius on a few coordinates seldom ends at a near point.
"""
MOST_STEPS = 1000
"""The most steps of the search in one coset, once the frame has a point."""

_FRAMES_AT_ONCE = 1024  # bounds the memory

# The state of the search at one coordinate. Totals cover that coordinate and the later ones.
_LEVEL = np.dtype(
    [
        ("centre", float),  # the best real value, given the later coordinates
        ("value", float),  # the value being tried
        ("hop", float),  # from that value to the next nearest, on the centre's other side
        ("miss", float),  # from the target to that value
        ("distance", float),  # the total squared error
        ("left", np.int64),  # the ellipsoid's budget, less the total cost
        ("parity", np.int64),  # as `ellipsoids` defines it
        ("back", np.int64),  # the first coordinate from here on with another value worth trying
    ]
)


class _Shortlist(NamedTuple):
    """Each frame's nearest points so far. The first two axes are (frames, SHORTLIST_SIZE).

    A place that no point took holds the origin of cluster 0, with an infinite error.
    """

    clusters: np.ndarray
    points: np.ndarray
    errors: np.ndarray


def encode(quantizer: Lattices, values: np.ndarray) -> np.ndarray:
    """Return each frame's index of least spectral distortion for LSFs, or else squared error."""
    kind, cells, gaussians = quantizer.kind, quantizer.cells, Gaussians(quantizer.mixture)
    indices = np.empty(len(values), np.int64)
    for first in range(0, len(values), _FRAMES_AT_ONCE):
        x = values[first : first + _FRAMES_AT_ONCE]
        y = warp(x, kind)
        likeliest = np.argsort(-gaussians.log_terms(y).T)[:, :CLUSTERS].astype(np.uint16)
        clusters, points, errors = _shortlist(y, in_lanes(error_roots(x, kind)), likeliest, cells)
        if kind == "lsf":
            decoded = quantizer.values(clusters.ravel(), points.reshape(clusters.size, -1))
            errors = spectral_distortion(x, decoded.reshape(points.shape))
        best = np.arange(len(x)), errors.argmin(axis=1)
        indices[first : first + len(x)] = indices_of(clusters[best], points[best], cells)
    return indices


@numba.njit(cache=True, nogil=True)
def _shortlist(y: np.ndarray, roots: np.ndarray, likeliest: np.ndarray, cells: Cells) -> _Shortlist:
    frames, d = y.shape
    shortlist = _Shortlist(
        np.zeros((frames, SHORTLIST_SIZE), np.int64),
        np.zeros((frames, SHORTLIST_SIZE, d), np.int64),
        np.full((frames, SHORTLIST_SIZE), np.inf),
    )
    for group in range(len(roots)):
        rows = slice(group * LANES, (group + 1) * LANES)
        own = _Shortlist(shortlist.clusters[rows], shortlist.points[rows], shortlist.errors[rows])
        for clusters in likeliest[rows].T:
            _search(targets_of(y[rows], roots[group], clusters, cells), clusters, cells, own)
    return shortlist


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _search(targets: Targets, clusters: np.ndarray, cells: Cells, shortlist: _Shortlist) -> None:
    """Put the points near each frame's target on its shortlist, from both cosets of its cluster.

    The search goes depth first from the last coordinate, and tries each one's values nearest first.
    """
    d, factors = len(targets.frames), targets.factors
    levels, along = np.zeros(d + 1, _LEVEL), np.empty(d)
    levels[d].left, levels[d].back = BUDGET, d
    shares = 1 - PRUNING * np.arange(d) / d
    for f, c in enumerate(clusters):
        units, overload = cells.units[c], targets.overloads[f]
        radius = SEARCH_MARGIN * _least(shortlist.errors[f]) - overload
        for coset in range(2):
            k, descended, steps = d - 1, True, 0
            # Indices that are known not to be negative spare a test for wrapping around.
            while 0 <= k < d and (steps < MOST_STEPS or radius == np.inf):
                level, above, steps = levels[k], levels[k + 1], steps + 1
                if descended:
                    centre = float(targets.centres[k, f])
                    for j in range(d - 1, k, -1):
                        centre -= factors[np.uint64(j), k, f] * levels[np.uint64(j)].miss
                    value = 2 * np.rint((centre - coset) / 2) + coset
                    hop, descended = np.copysign(2.0, centre - value), False
                else:
                    centre, value = level.centre, level.value + level.hop
                    hop = -level.hop - np.copysign(2.0, level.hop)
                away, weight = value - centre, factors[k, k, f]
                room = shares[k] * radius - above.distance
                if weight * away**2 > room or (abs(away) - abs(centre)) * units[k] > 1.1:
                    k = above.back
                    continue
                level.centre, level.value, level.hop = centre, value, hop
                level.miss = value - targets.centres[k, f]
                level.distance = above.distance + weight * away**2
                level.left = above.left - cost(value, cells.prices[c, k])
                level.parity = above.parity ^ (int(value) >> 1) & 1
                level.back = k if weight * (away + hop) ** 2 <= room else above.back
                if level.left < cells.reserves[c, coset, k, level.parity]:
                    k = level.back
                elif k:
                    k, descended = k - 1, True
                else:
                    point = levels["value"][:d]
                    expand(point, units, along)
                    error = _error(along, targets, f)
                    _replace_worst(shortlist, f, c, point, error)
                    k, radius = level.back, min(radius, SEARCH_MARGIN * error - overload)


@numba.njit(inline="always")
def _least(errors: np.ndarray) -> float:
    least = np.inf
    for n in range(SHORTLIST_SIZE):
        least = min(least, errors[n])
    return least


@numba.njit(inline="always")
def _error(along: np.ndarray, targets: Targets, f: int) -> float:
    """Return the squared error of a point for frame f. `along` becomes their difference."""
    for k in range(len(along)):
        along[k] -= targets.frames[k, f]
    total = 0.0
    for j in range(len(along)):
        miss = 0.0
        for k in range(len(along)):
            miss += along[k] * targets.effects[k, j, f]
        total += miss * miss
    return total


@numba.njit(inline="always")
def _replace_worst(shortlist: _Shortlist, f: int, c: int, point: np.ndarray, error: float) -> None:
    worst = 0
    for n in range(SHORTLIST_SIZE):
        worst = n if shortlist.errors[f, n] > shortlist.errors[f, worst] else worst
    if error < shortlist.errors[f, worst]:
        shortlist.errors[f, worst], shortlist.clusters[f, worst] = error, c
        for k in range(len(point)):
            shortlist.points[f, worst, k] = point[k]
