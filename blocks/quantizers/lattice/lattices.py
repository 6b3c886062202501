"""A quantizer with no codebook: a lattice in an ellipsoid for each cluster of a mixture."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numba
import numpy as np

from ...clock import untimed
from ...mixtures import Gaussians, Mixture, marginal
from ...streams import JointGmm, Quantizer
from ..allocation import cluster_budgets
from ..axes import from_axes
from ..volumes import log_volumes
from .ellipsoids import BUDGET, count, largest, number_of, point_of, totals
from .warping import unwarp

EXPANSION = 0.4
"""The radial compander's strength: z in the unit ball goes to z / √(1 − EXPANSION |z|²).

Code points are therefore sparser near the rim.
"""
SPREAD = 1.1
"""The variance of a cluster's code points over that of its frames, at a high rate."""
WIDENING = 1.3
"""The factor on the source's covariances with which its mixture models the code points' density."""

_POINTS_AT_ONCE = 512  # their terms then fit the processor's cache


@dataclass(frozen=True, eq=False)
class Clusters:
    """The trained model of a lattice quantizer, which serves every rate."""

    source: JointGmm
    """The joint density of successive frames, for the source decoders."""
    mixture: Mixture
    """The mixture of the warped frames."""
    metrics: np.ndarray
    """The sensitivity matrices, (m, d, d).

    A small error e in cluster c has a squared distortion near e metrics[c] e.
    """


class Cells(NamedTuple):
    """The lattices of the m clusters that have indices.

    A lattice point decodes to means + expand(point) @ axes.
    """

    means: np.ndarray
    """The means of the clusters, (m, d)."""
    axes: np.ndarray
    """The axes of the clusters as rows, narrowest first: (m, d, d)."""
    inverses: np.ndarray
    """The inverses of those matrices."""
    units: np.ndarray
    """The lattice's unit along each axis of the unit ball, (m, d)."""
    prices: np.ndarray
    """The cost factor of each coordinate, (m, d), as `ellipsoids` defines it."""
    ways: np.ndarray
    """Each cluster's table from `count`, (m, ...)."""
    reserves: np.ndarray
    """The least budget at which each row of that table counts a way, (m, 2, d + 1, 2)."""
    firsts: np.ndarray
    """The first index of each coset of each cluster, (2m,)."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Lattices(Quantizer):
    """A quantizer whose index is a coset's first index plus the point's number in that coset.

    The narrowest axis changes fastest, so a wrong low bit does little harm.
    """

    source: JointGmm
    cells: Cells
    mixture: Mixture
    """The mixture of the warped frames, with only the clusters that have indices."""

    def points(self, indices: np.ndarray) -> np.ndarray:
        """Return the code points, (indices, width)."""
        indices = self.used(indices)
        points = np.empty((len(indices), self.width))
        for first in range(0, len(points), _POINTS_AT_ONCE):
            rows = slice(first, first + _POINTS_AT_ONCE)
            points[rows] = self.values(*_lattice_points(indices[rows], self.cells))
        return points

    def values(self, clusters: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return the code points that these clusters' lattice points stand for."""
        return unwarp(_warped(clusters, points, self.cells), self.kind)

    def log_volumes(self, indices: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return −log of the code points' density, up to a constant: eq. 12 of Subramaniam et al.

        That density is taken from the decoders' own mixture, so that its faults partly cancel.
        """
        return log_volumes(self._density, points)

    @cached_property
    def _density(self) -> Gaussians:
        weights, means, covariances = marginal(self.source)
        return Gaussians(Mixture(weights, means, WIDENING * covariances))


@lru_cache(maxsize=16)
@untimed()
def design(clusters: Clusters, bits: int, kind: str) -> Lattices:
    """Return the quantizer of so many bits."""
    weights, means, covariances = clusters.mixture
    d = means.shape[1]
    # Along these axes the frames are uncorrelated, and so are the errors' effects.
    roots = np.linalg.cholesky(clusters.metrics)
    variances, vectors = np.linalg.eigh(roots.mT @ covariances @ roots)
    sigmas = np.sqrt(variances)
    axes = np.linalg.solve(roots.mT, vectors * sigmas[:, None]).mT

    # Eq. 17 of Subramaniam et al., for a mean of distortions and not of their squares.
    shares = (weights * np.exp(np.log(sigmas).mean(axis=1))) ** (d / (d + 1))
    ends = np.cumsum(cluster_budgets(shares, bits))
    used, prices, ways, size = [], [], [], 0
    for c, end in enumerate(ends):
        # What one ellipsoid leaves of its share goes to the next.
        if end > size:
            used.append(c)
            prices.append(largest(sigmas[c], end - size))
            ways.append(count(prices[-1]))
            size += int(totals(ways[-1]).sum())
    sizes = totals(np.array(ways)).astype(np.int64)

    # At a low rate the code points vary less than the frames. The power is empirical.
    spread = SPREAD * (1 - 4 ** (-bits / d)) ** 3
    squares = np.linspace(0.005, 0.995, 100) ** (2 / d)  # quantiles of |z|² in the unit ball
    radius = np.sqrt(spread * d / np.mean(squares / (1 - EXPANSION * squares)))
    return Lattices(
        bits=bits,
        size=size,
        width=d,
        kind=kind,
        source=clusters.source,
        cells=Cells(
            means=means[used],
            axes=np.ascontiguousarray(radius * axes[used]),
            inverses=np.linalg.inv(radius * axes[used]),
            units=np.sqrt(np.array(prices) / BUDGET),
            prices=np.array(prices),
            ways=np.array(ways),
            reserves=(np.array(ways) == 0).sum(axis=-1),
            firsts=np.cumsum(sizes) - sizes.ravel(),
        ),
        mixture=Mixture(weights[used], means[used], covariances[used]),
    )


@numba.njit(inline="always")
def expand(point: np.ndarray, units: np.ndarray, along: np.ndarray) -> None:
    """Write a lattice point's coordinates along its cluster's axes."""
    square = 0.0
    for k in range(len(point)):
        along[k] = point[k] * units[k]
        square += along[k] * along[k]
    # Costs are rounded, so a point may lie just outside the ball.
    gain = 1 / np.sqrt(1 - EXPANSION * min(square, 1.0))
    for k in range(len(point)):
        along[k] *= gain


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _warped(clusters: np.ndarray, points: np.ndarray, cells: Cells) -> np.ndarray:
    y, along = np.empty(points.shape), np.empty(points.shape[1])
    for n, c in enumerate(clusters):
        expand(points[n], cells.units[c], along)
        from_axes(along, cells.means, cells.axes, c, y, n)
    return y


@numba.njit(cache=True, nogil=True)
def indices_of(clusters: np.ndarray, points: np.ndarray, cells: Cells) -> np.ndarray:
    """Return the index of each cluster's lattice point."""
    indices = np.empty_like(clusters)
    for n, c in enumerate(clusters):
        coset = points[n, 0] & 1
        number = number_of(points[n], cells.prices[c], cells.ways[c, coset])
        indices[n] = cells.firsts[2 * c + coset] + number
    return indices


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _lattice_points(indices: np.ndarray, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Return the cluster and the lattice point of each index."""
    firsts, prices, ways = cells.firsts, cells.prices, cells.ways
    clusters, points = np.empty_like(indices), np.empty((len(indices), prices.shape[1]), np.int64)
    for n, index in enumerate(indices):
        part = -1
        for other in range(len(firsts)):
            part += firsts[other] <= index
        c, coset = part >> 1, part & 1
        point_of(float(index - firsts[part]), coset, prices[c], ways[c, coset], points[n])
        clusters[n] = c
    return clusters, points
