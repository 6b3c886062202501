"""Densities and predictors that follow from the joint density of two frames.

They are eq. 4 and 6 to 8 of Subramaniam, Gardner and Rao, "Joint source-channel decoding of speech
spectrum parameters over erasure channels using Gaussian mixture models".
"""

from typing import NamedTuple

import numpy as np

from ..streams import JointGmm


class Mixture(NamedTuple):
    """A mixture of m Gaussians in d dimensions."""

    weights: np.ndarray
    """The weights of the clusters, (m,)."""
    means: np.ndarray
    """The means of the clusters, (m, d)."""
    covariances: np.ndarray
    """The covariances of the clusters, (m, d, d)."""


class Conditional(NamedTuple):
    """The parts of the density of X given Y (eq. 8) that do not depend on Y."""

    previous: Mixture
    """The terms α_i f_i(Y), whose shares are the β_i(Y)."""
    slopes: np.ndarray
    """The slopes, (m, d, d), in m_i(Y) = slopes[i] @ Y + intercepts[i]."""
    intercepts: np.ndarray
    """The intercepts of m_i(Y), (m, d)."""
    covariances: np.ndarray
    """The conditional covariances Σ_i, (m, d, d)."""


def whiteners(covariances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return lower triangular whitening matrices, and their log determinants.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mixtures import whiteners
        >>> white, log_determinants = whiteners(np.array([[[4.0]]]))  # σ = 2
        >>> white.tolist(), log_determinants.round(3).tolist()  # 1 / σ and -ln σ
        ([[[0.5]]], [-0.693])
    """
    white = np.linalg.inv(np.linalg.cholesky(covariances))
    return white, np.log(np.linalg.diagonal(white)).sum(axis=1)


class Gaussians:
    """A mixture, ready to score many frames.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mixtures import Gaussians, Mixture
        >>> unit = Gaussians(Mixture(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1))))
        >>> unit.log_terms(np.array([[1.0], [2.0]])).tolist()  # -y² / 2
        [[-0.5, -2.0]]
    """

    def __init__(self, mixture: Mixture) -> None:
        white, log_peaks = whiteners(mixture.covariances)
        self.centre = mixture.weights @ mixture.means
        shifts = white @ (self.centre - mixture.means)[:, :, None]
        self.maps = np.concatenate([white, shifts], axis=2).astype(np.float32)
        self.peaks = (np.log(mixture.weights) + log_peaks)[:, None].astype(np.float32)

    def log_terms(self, y: np.ndarray) -> np.ndarray:
        """Return the log of each cluster's weight times its density, up to a constant.

        The result is (m, frames).
        """
        columns = np.ones((y.shape[1] + 1, len(y)), np.float32)
        columns[:-1] = (y - self.centre).T
        white = self.maps @ columns
        return self.peaks - np.einsum("ckf,ckf->cf", white, white) / 2


def marginal(joint: JointGmm) -> Mixture:
    """Return the density of one frame, f(X) = Σ_i α_i N(X; μ_i^X, C_i^XX), the paper's eq. 4.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import JointGmm
        >>> from fadeline.blocks.mixtures import marginal
        >>> joint = JointGmm(np.ones(1), np.array([[3.0, 3]]), np.array([[[2.0, 1], [1, 2]]]))
        >>> one_frame = marginal(joint)
        >>> one_frame.means.tolist(), one_frame.covariances.tolist()
        ([[3.0]], [[[2.0]]])
    """
    d = joint.means.shape[1] // 2
    return Mixture(joint.weights, joint.means[:, :d], joint.covariances[:, :d, :d])


def conditional(joint: JointGmm) -> Conditional:
    """Return the density of a frame X given its predecessor Y, the paper's eq. 8.

    Each cluster is then a Gaussian with this mean and covariance:

        m_i(Y) = μ_i^X + C_i^XY (C_i^YY)⁻¹ (Y - μ_i^Y)
        Σ_i = C_i^XX - C_i^XY (C_i^YY)⁻¹ C_i^YX

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import JointGmm
        >>> from fadeline.blocks.mixtures import conditional
        >>> joint = JointGmm(np.ones(1), np.zeros((1, 2)), np.array([[[1, 0.5], [0.5, 1]]]))
        >>> given = conditional(joint)
        >>> given.slopes.item(), given.covariances.item()  # ρ and 1 - ρ²
        (0.5, 0.75)
    """
    d = joint.means.shape[1] // 2
    mean_x, mean_y = joint.means[:, :d], joint.means[:, d:]
    c = joint.covariances
    xx, yx, yy = c[:, :d, :d], c[:, d:, :d], c[:, d:, d:]
    slopes = np.linalg.solve(yy, yx).mT
    intercepts = mean_x - np.einsum("ijk,ik->ij", slopes, mean_y)
    return Conditional(Mixture(joint.weights, mean_y, yy), slopes, intercepts, xx - slopes @ yx)


def moments(joint: JointGmm) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and covariance of the whole mixture.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import JointGmm
        >>> from fadeline.blocks.mixtures import moments
        >>> means, covariances = np.array([[0.0, 0], [2, 2]]), np.array([np.eye(2), np.eye(2)])
        >>> mean, covariance = moments(JointGmm(np.array([0.5, 0.5]), means, covariances))
        >>> mean.tolist(), covariance.tolist()  # the spread of the means adds 1 to each entry
        ([1.0, 1.0], [[2.0, 1.0], [1.0, 2.0]])
    """
    mean = joint.weights @ joint.means
    apart = joint.means - mean
    within = np.tensordot(joint.weights, joint.covariances, 1)
    return mean, within + (joint.weights * apart.T) @ apart


def linear_predictor(joint: JointGmm) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix A and the mean μ^X of the linear predictor, the paper's eq. 6 and 7.

    X = A (Y - μ^X) + μ^X
    A = C^XY (C^YY)⁻¹

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import JointGmm
        >>> from fadeline.blocks.mixtures import linear_predictor
        >>> joint = JointGmm(np.ones(1), np.array([[3.0, 3]]), np.array([[[2.0, 1], [1, 2]]]))
        >>> a, mean = linear_predictor(joint)
        >>> a.tolist(), mean.tolist()
        ([[0.5]], [3.0])
    """
    mean, c = moments(joint)
    d = len(mean) // 2
    return np.linalg.solve(c[d:, d:], c[d:, :d]).T, mean[:d]
