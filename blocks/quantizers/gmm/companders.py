"""A quantizer with no codebook: one grid of Gaussian companders for each cluster of a mixture.

The method is Subramaniam and Rao's, "Speech LSF quantization with rate-independent complexity,
bit-scalability and learning". Equations are those of Subramaniam, Gardner and Rao.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import NormalDist

import numba
import numpy as np

from ...clock import untimed
from ...mixtures import Gaussians, Mixture, marginal
from ...streams import JointGmm, Quantizer
from ..allocation import cluster_budgets, cluster_shares, whole_levels
from ..axes import from_axes
from ..volumes import log_volumes


@dataclass(frozen=True, kw_only=True, eq=False)
class Companders(Quantizer):
    """A quantizer made of the grids of the m clusters that have indices.

    An index is its cluster's first plus the numbers of its cells in mixed radix, with the
    narrowest dimension as the lowest digit. So exactly 0 to `size` − 1 are used.
    """

    firsts: np.ndarray
    """Each cluster's first index, (m,)."""
    means: np.ndarray
    """The means of the clusters, (m, d)."""
    axes: np.ndarray
    """The Karhunen-Loève transforms, (m, d, d). Rows are eigenvectors, narrowest first."""
    levels: np.ndarray
    """The number of cells along each axis, (m, d)."""
    tables: np.ndarray
    """The cells' points and their edges in turn, then inf: (d, 2 × most levels − 1, m)."""
    density: Mixture
    """The density of the code points, eq. 13 and 20. Cluster i's own is N(μ_i, 3 C_i)."""

    def points(self, indices: np.ndarray) -> np.ndarray:
        """Return the code points, (indices, width). As LSFs they may be out of order."""
        indices = self.used(indices)
        return _points(indices, self.firsts, self.means, self.axes, self.levels, self.tables)

    def log_volumes(self, indices: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return −log Λ(X), up to a constant (eq. 12 and 13)."""
        return log_volumes(self._gaussians, points)

    @cached_property
    def _gaussians(self) -> Gaussians:
        return Gaussians(self.density)


def compander_table(levels: int) -> np.ndarray:
    """Return the points of a unit Gaussian's compander, with their cells' edges between them.

    The point density g^(1/3) is a Gaussian of three times the variance, so these are its quantiles.

    Example:

        >>> from fadeline.blocks.quantizers.gmm.companders import compander_table
        >>> compander_table(levels=2).round(3).tolist()  # √3 Φ⁻¹ of 1/4, 1/2 and 3/4
        [-1.168, 0.0, 1.168]
    """
    density = NormalDist(0, 3**0.5)
    return np.array([density.inv_cdf(n / (2 * levels)) for n in range(1, 2 * levels)])


@lru_cache(maxsize=32)
@untimed()
def design(source: JointGmm, bits: int, kind: str) -> Companders:
    """Return the quantizer of so many bits for the marginal density of a source.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import JointGmm
        >>> from fadeline.blocks.quantizers.gmm.companders import design
        >>> source = JointGmm(np.ones(1), np.zeros((1, 4)), np.diag([1.0, 16, 1, 16])[None])
        >>> design(source, bits=4, kind="plp").levels.tolist()  # in proportion to σ = 1 and 4
        [[2, 8]]
    """
    weights, means, covariances = (np.array(part, np.float64) for part in marginal(source))
    variances, vectors = np.linalg.eigh(covariances)
    shares = cluster_shares(weights, variances)
    budgets = cluster_budgets(shares, bits)
    used = np.flatnonzero(budgets)
    levels = np.array([whole_levels(variances[c], budgets[c]) for c in used])
    sizes = levels.prod(axis=1)
    unit = {count: compander_table(count) for count in set(levels.ravel().tolist())}
    tables = np.full((means.shape[1], 2 * levels.max() - 1, len(used)), np.inf)
    for (c, k), count in np.ndenumerate(levels):
        tables[k, : 2 * count - 1, c] = np.sqrt(variances[used[c], k]) * unit[int(count)]
    return Companders(
        bits=bits,
        size=int(sizes.sum()),
        width=means.shape[1],
        kind=kind,
        source=source,
        firsts=np.cumsum(sizes) - sizes,
        means=means[used],
        axes=np.ascontiguousarray(vectors[used].mT),
        levels=levels,
        tables=tables,
        density=Mixture(shares[used] / shares[used].sum(), means[used], 3 * covariances[used]),
    )


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _points(
    indices: np.ndarray,
    firsts: np.ndarray,
    means: np.ndarray,
    axes: np.ndarray,
    levels: np.ndarray,
    tables: np.ndarray,
) -> np.ndarray:
    m, d = means.shape
    points, along = np.empty((len(indices), d)), np.empty(d)
    for n, index in enumerate(indices):
        c = -1
        for other in range(m):
            c += firsts[other] <= index
        rest = np.uint64(index - firsts[c])  # unsigned division is the quicker
        for k in range(d):
            count = np.uint64(levels[c, k])
            along[k] = tables[k, 2 * np.int64(rest % count), c]
            rest //= count
        from_axes(along, means, axes, c, points, n)
    return points
