import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from fadeline.blocks import BadInput, Features
from fadeline.blocks.mixtures import (
    Mixture,
    conditional,
    fit_joint,
    linear_predictor,
    marginal,
    successive_pairs,
)
from fadeline.blocks.mixtures.em import em_step, fit_mixture
from fadeline.blocks.streams import JointGmm, offsets_of


def features(values, lengths=None):
    lengths = lengths or [len(values)]
    return Features.of(tuple(map(str, lengths)), offsets_of(lengths), values, 0.01, "lsf")


def random_mixture(rng, m, d, apart=1.0):
    roots = rng.normal(size=(m, d, 3 * d)) / np.sqrt(3 * d)
    return Mixture(rng.dirichlet(np.full(m, 20)), apart * rng.normal(size=(m, d)), roots @ roots.mT)


def draw(rng, mixture, n):
    clusters = zip(*mixture, strict=True)
    return np.vstack([rng.multivariate_normal(mu, c, round(n * w)) for w, mu, c in clusters])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_one_step_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points = draw(rng, random_mixture(rng, 4, 6), 3000)
    start = random_mixture(rng, 5, 6, apart=0.5)
    theirs = GaussianMixture(
        5,
        max_iter=1,
        reg_covar=0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
    ).fit(points)
    ours = em_step(points.T.astype(np.float32), start)
    for a, b in zip(ours, (theirs.weights_, theirs.means_, theirs.covariances_), strict=True):
        np.testing.assert_allclose(a, b, atol=1e-4)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e5])
def test_a_known_mixture_is_found_at_any_scale(scale):
    rng = np.random.default_rng(1)
    truth = random_mixture(rng, 3, 4, apart=2)
    found = fit_mixture(scale * (draw(rng, truth, 9000) + 100), 3, rng)
    means = found.means / scale - 100
    match = [np.linalg.norm(means - mean, axis=1).argmin() for mean in truth.means]
    np.testing.assert_allclose(found.weights[match], truth.weights, atol=0.02)
    np.testing.assert_allclose(means[match], truth.means, atol=0.1)
    np.testing.assert_allclose(found.covariances[match] / scale**2, truth.covariances, atol=0.15)


def test_pairs_skip_boundaries_and_missing_or_dropped_frames():
    batch = features(np.arange(9.0)[:, None], [2, 0, 1, 6]).lose(np.arange(9) == 5)
    expected = [[1, 0], [4, 3], [7, 6], [8, 7]]
    assert successive_pairs(batch).tolist() == expected
    assert successive_pairs(batch.keep(~batch.missing)).tolist() == expected


NOISE = 1 + 0.03 * np.random.default_rng(2).normal(size=(400, 4))


@pytest.mark.parametrize(
    "values",
    [
        np.zeros((400, 4)),
        np.tile(NOISE[0], (400, 1)),
        np.tile(NOISE[:2], (200, 1)),
        NOISE * [1, 0, 1, 1],
        NOISE[:, [0, 0, 1, 2]],
        np.vstack([NOISE, np.ones((2000, 4))]),
        np.vstack([NOISE, [[1e6] * 4], NOISE]),
        NOISE[:73],
    ],
    ids=["zeros", "tone", "two tones", "constant", "copy", "silence", "outlier", "fewest"],
)
def test_degenerate_speech_gives_a_usable_model(values):
    joint = fit_joint(features(values), 8, np.random.default_rng(0))
    assert joint.weights.min() > 0 and joint.weights.sum() == pytest.approx(1)
    for covariances in (joint.covariances, conditional(joint).covariances):
        assert np.isfinite(np.linalg.cholesky(covariances)).all()
    mean = successive_pairs(features(values)).mean(axis=0, dtype=float)
    np.testing.assert_allclose(joint.weights @ joint.means, mean, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("values", "cause"),
    [(NOISE[:72], "at most 7"), (NOISE[:0], "has 0"), (NOISE * [1, np.nan, 1, 1], "finite")],
)
def test_unusable_speech_is_refused(values, cause):
    with pytest.raises(BadInput, match=cause):
        fit_joint(features(values), 8, np.random.default_rng(0))


def test_the_conditional_times_the_density_of_y_is_the_joint():
    rng = np.random.default_rng(3)
    mixture, (x, y) = random_mixture(rng, 3, 4), rng.normal(size=(2, 2))
    previous, slopes, intercepts, covariances = conditional(JointGmm(*mixture))
    for i in range(3):
        both = multivariate_normal(mixture.means[i], mixture.covariances[i]).pdf([*x, *y])
        f_y = multivariate_normal(previous.means[i], previous.covariances[i]).pdf(y)
        f_x = multivariate_normal(slopes[i] @ y + intercepts[i], covariances[i]).pdf(x)
        assert f_x * f_y == pytest.approx(both)


def test_the_marginal_and_the_predictor_match_samples():
    rng = np.random.default_rng(4)
    mixture = random_mixture(rng, 3, 4)
    x, y = np.hsplit(draw(rng, mixture, 100_000), 2)
    a, mean = linear_predictor(JointGmm(*mixture))
    np.testing.assert_allclose(a.T, np.linalg.lstsq(y - y.mean(0), x - x.mean(0))[0], atol=0.02)
    np.testing.assert_allclose(mean, x.mean(0), atol=0.02)
    alone = draw(rng, marginal(JointGmm(*mixture)), 100_000)
    np.testing.assert_allclose(np.cov(alone.T), np.cov(x.T), atol=0.04)
