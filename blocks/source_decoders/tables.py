"""Eq. 8 of Subramaniam et al., arranged so that all clusters are worked out side by side."""

from typing import NamedTuple

import numpy as np

from ..mathematics.lanes import in_lanes, rows_of_lanes
from ..mixtures import Conditional, conditional, marginal, whiteners
from ..streams import JointGmm


class Tables(NamedTuple):
    """The maps and constants from which the kernels evaluate the conditional density.

    The first axis is 0 for a frame with a predecessor, and 1 for a frame without.

    The clusters are in groups of 32, one in each lane, and spare lanes have no weight. A map is
    (2, groups, d + 1, d, 32): the row vector (v - centre, 1) times a cluster's matrix gives its d
    components. "Whitened" means that half the squared length is the Gaussian's exponent.
    """

    centre: np.ndarray
    """The vector, (d,), that is subtracted from every other first, as single precision needs."""
    previous: np.ndarray
    """The map from Y to Y - μ_i^Y, whitened. Component j depends on Y's first j + 1 alone."""
    means: np.ndarray
    """The map from Y to m_i(Y)."""
    white_means: np.ndarray
    """The map from Y to -(m_i(Y) - centre), whitened."""
    current: np.ndarray
    """The map from X to X - centre, whitened. Component j depends on X's first j + 1 alone."""
    log_weights: np.ndarray
    """The values of log α_i f_i(Y) at Y = μ_i^Y, up to a constant: (2, groups, 32)."""
    log_peaks: np.ndarray
    """The values of log N_i(m_i, Σ_i) at X = m_i, up to a constant: (2, groups, 32)."""


def tables_of(joint: JointGmm) -> Tables:
    """Tabulate the conditional density, then the marginal as a conditional that ignores Y."""
    weights, means, covariances = marginal(joint)
    centre = (weights @ means).astype(np.float32)
    given = conditional(joint)
    alone = Conditional(given.previous, 0 * given.slopes, means, covariances)
    white_y, log_peaks_y = whiteners(given.previous.covariances)
    with np.errstate(divide="ignore"):
        log_weights = np.log(weights)

    cases = []
    for density, heeds_y in ((given, 1), (alone, 0)):
        white_x, log_peaks_x = whiteners(density.covariances)
        at_centre = density.slopes @ centre + density.intercepts
        cases.append(
            (
                heeds_y * _map(white_y, _times(white_y, centre - density.previous.means)),
                _map(density.slopes, at_centre),
                -_map(white_x @ density.slopes, _times(white_x, at_centre - centre)),
                _map(white_x, 0 * means),
                in_lanes(log_weights + heeds_y * log_peaks_y, padding=-np.inf),
                in_lanes(log_peaks_x),
            )
        )
    return Tables(centre, *(_stacked(pair) for pair in zip(*cases, strict=True)))


def _stacked(pair: tuple[np.ndarray, ...]) -> np.ndarray:
    return np.stack(pair, out=rows_of_lanes(2, *pair[0].shape[:-1], dtype=np.float32))


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ijk,ik->ij", matrices, vectors)


def _map(matrices: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    return in_lanes(np.concatenate([matrices.mT, shifts[:, None]], axis=1))
