"""Expectation-maximization for mixtures with full covariances.

A Gaussian's log density is linear in the products z_j z_k of z = (1, x), and the means of those
products are its moments. So the E step and the M step are one matrix product each.
"""

import numpy as np

from ..block import Progress
from .densities import Mixture, whiteners

CHUNK = 512
"""The number of points whose products are held at once, so that they stay in the cache."""
FLOOR = 1e-3
"""A cluster's least variance in any direction, as a share of the data's."""
ROUGH_STEPS, FULL_STEPS = 80, 30
ROUGH_POINTS = 800
"""The points for each cluster in the first steps, which move far and need only a sample."""


def fit_mixture(
    points: np.ndarray, clusters: int, rng: np.random.Generator, progress: Progress = iter
) -> Mixture:
    """Fit a mixture to (n, d) points of any scale.

    Its covariances are positive definite even if the points have no spread.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mixtures.em import fit_mixture
        >>> points = np.c_[[-11.0, -9, 9, 11]].repeat(10, axis=0)  # two clusters, at ±10
        >>> mixture = fit_mixture(points, clusters=2, rng=np.random.default_rng(0))
        >>> sorted(mixture.means.ravel().round(2).tolist()), mixture.weights.round(2).tolist()
        ([-10.0, 10.0], [0.5, 0.5])
    """
    centre, root = _moments(points)
    centred = rng.permutation(points) - centre
    white = np.ascontiguousarray(np.linalg.solve(root, centred.T), np.float32)
    sample = ROUGH_POINTS * clusters

    # Whitening magnifies noise, so the first clusters are found with the correlations left in.
    scaled = centred[:sample] / np.linalg.norm(root, axis=1)
    mixture = _start(white[:, :sample].T, _k_means(scaled, clusters), clusters)
    for step in progress(range(ROUGH_STEPS + FULL_STEPS)):
        columns = white[:, :sample] if step < ROUGH_STEPS else white
        least = len(white) / 2 / columns.shape[1]
        mixture = em_step(columns, _replace_light_clusters(mixture, least))

    covariances = root @ mixture.covariances @ root.T
    means = mixture.means @ root.T + centre
    return Mixture(mixture.weights, means, (covariances + covariances.mT) / 2)


def em_step(columns: np.ndarray, mixture: Mixture) -> Mixture:
    """Take one EM step on (d, n) float32 points, which single precision needs to be about white.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mixtures.em import em_step
        >>> from fadeline.blocks.mixtures import Mixture
        >>> start = Mixture(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1)))
        >>> fitted = em_step(np.float32([[1, 5]]), start)  # one cluster takes the points' moments
        >>> fitted.means.item(), fitted.covariances.item()
        (3.0, 4.0)
    """
    d, n = columns.shape
    j, k = np.triu_indices(d + 1)
    coefficients = (_quadratic_forms(mixture)[:, j, k] * np.where(j == k, 1, 2)).astype(np.float32)
    sums = np.zeros(coefficients.shape)
    buffer = np.ones((len(j), CHUNK), np.float32)
    rows = np.flatnonzero(j == k)
    for start in range(0, n, CHUNK):
        products = buffer[:, : n - start]
        products[1 : d + 1] = columns[:, start : start + CHUNK]
        for i in range(1, d + 1):
            np.multiply(products[i], products[i : d + 1], products[rows[i] : rows[i] + d + 1 - i])
        shares = coefficients @ products
        shares -= shares.max(axis=0)
        # The bound keeps every weight positive, and slow subnormal numbers out of the product.
        np.exp(np.maximum(shares, -40, out=shares), out=shares)
        shares /= shares.sum(axis=0)
        sums += shares @ products.T

    counts = sums[:, 0]
    moments = np.empty((len(counts), d + 1, d + 1))
    moments[:, j, k] = moments[:, k, j] = sums / counts[:, None]
    means = moments[:, 0, 1:]
    covariances = moments[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
    return Mixture(counts / counts.sum(), means, _floored(covariances, FLOOR))


def _quadratic_forms(mixture: Mixture) -> np.ndarray:
    """Return the Q_i, (m, d + 1, d + 1), such that z Q_i z is log α_i N_i(x), up to a constant."""
    weights, means, covariances = mixture
    inverse, log_peaks = whiteners(covariances)
    whiten = np.concatenate([-inverse @ means[:, :, None], inverse], axis=2)
    forms = -0.5 * whiten.mT @ whiten
    forms[:, 0, 0] += np.log(weights) + log_peaks
    return forms


def _floored(covariances: np.ndarray, floor: float) -> np.ndarray:
    variances, axes = np.linalg.eigh(covariances)
    return (axes * np.maximum(variances, floor)[..., None, :]) @ axes.mT


def _moments(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean, and an invertible square root of the covariance."""
    centre, spread = points.mean(axis=0, dtype=float), points.std(axis=0, dtype=float)
    varies = spread > 1e-6 * abs(centre)
    spread[~varies] = spread[varies].min() if varies.any() else abs(centre).max() or 1
    scaled = (points - centre) / spread
    correlation = _floored(scaled.T @ scaled / len(points), 1e-5)
    return centre, spread[:, None] * np.linalg.cholesky(correlation)


def _k_means(shuffled: np.ndarray, clusters: int, steps: int = 8) -> np.ndarray:
    """Return each point's cluster. Some clusters may be empty."""
    centres = shuffled[:clusters].copy()
    for _ in range(steps):
        blocks = np.split(shuffled, range(CHUNK, len(shuffled), CHUNK))
        half_norms = np.vecdot(centres, centres) / 2
        labels = np.concatenate([(b @ centres.T - half_norms).argmax(axis=1) for b in blocks])
        for i in np.unique(labels):
            centres[i] = shuffled[labels == i].mean(axis=0)
    return labels


def _start(white: np.ndarray, labels: np.ndarray, clusters: int) -> Mixture:
    """Return each cluster's moments, counting in one point that is spread like all the data."""
    members = [white[labels == i].astype(float) for i in range(clusters)]
    counts = np.array([len(x) + 1 for x in members])
    means = np.array([x.sum(axis=0) for x in members]) / counts[:, None]
    scatter = np.array([(x - mean).T @ (x - mean) for x, mean in zip(members, means, strict=True)])
    covariances = (scatter + np.eye(white.shape[1])) / counts[:, None, None]
    return Mixture(counts / counts.sum(), means, covariances)


def _replace_light_clusters(mixture: Mixture, least: float) -> Mixture:
    """Replace each cluster lighter than `least` by half of the heaviest, in a new mixture."""
    weights, means, covariances = (array.copy() for array in mixture)
    for light in np.flatnonzero(weights < least):
        heavy = weights.argmax()
        variances, axes = np.linalg.eigh(covariances[heavy])
        shift = 0.5 * np.sqrt(variances[-1]) * axes[:, -1]
        weights[[light, heavy]] = weights[heavy] / 2
        means[[light, heavy]] = means[heavy] + shift, means[heavy] - shift
        covariances[light] = covariances[heavy]
    return Mixture(weights, means, covariances)
