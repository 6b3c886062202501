from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, ndtr, ndtri
from scipy.stats import multivariate_normal

from fadeline.blocks import Audio, BadInput, Features
from fadeline.blocks.frontend import Lsf
from fadeline.blocks.mathematics.lsf import lpc_from_lsf, ordered
from fadeline.blocks.mathematics.spectra import POINTS, flat, spectral_distortion
from fadeline.blocks.quantizers import GmmQuantizer
from fadeline.blocks.quantizers.allocation import whole_levels
from fadeline.blocks.quantizers.gmm.companders import design
from fadeline.blocks.quantizers.gmm.search import encode
from fadeline.blocks.streams import JointGmm


def plain_search(quantizer, x):
    """Indices and points, with every cluster in full. All clusters must have indices."""
    d = quantizer.width
    angles = np.outer((np.arange(POINTS) + 0.5) * np.pi / POINTS, np.arange(d + 1))

    def measured(values):
        if quantizer.kind != "lsf":
            return values.T
        a = lpc_from_lsf(ordered(values))
        return np.log((np.cos(angles) @ a) ** 2 + (np.sin(angles) @ a) ** 2)

    wanted, first = measured(x), 0
    least, indices, points = np.full(len(x), np.inf), np.zeros(len(x), int), np.zeros(x.shape)
    source = quantizer.source
    for mean, c, levels in zip(source.means, source.covariances, quantizer.levels, strict=True):
        variances, vectors = np.linalg.eigh(c[:d, :d])
        scale = np.sqrt(3 * variances)
        cells = np.minimum(levels * ndtr((x - mean[:d]) @ vectors / scale), levels - 1).astype(int)
        point = mean[:d] + (scale * ndtri((cells + 0.5) / levels)) @ vectors.T
        error = np.mean((measured(point) - wanted) ** 2, axis=0)
        wins = error < least
        least[wins], points[wins] = error[wins], point[wins]
        indices[wins] = first + np.ravel_multi_index(cells[wins].T, levels, order="F")
        first += levels.prod()
    return indices, points


def mixture(d, m=6):
    rng = np.random.default_rng(d)
    roots = rng.normal(size=(m, 2 * d, 3 * d)) * rng.uniform(0.1, 0.25, (m, 1, 1)) / d**1.25
    means = np.tile(flat(d), 2) + rng.normal(size=(m, 2 * d)) * 0.3 / d
    return JointGmm(rng.dirichlet(np.full(m, 5)), means, roots @ roots.mT)


def draw(joint, count=600):
    rng, d = np.random.default_rng(1), joint.means.shape[1] // 2
    parts = zip(joint.means, joint.covariances, rng.multinomial(count, joint.weights), strict=True)
    return np.vstack([rng.multivariate_normal(*part) for part in parts])[:, :d]


def stream(values, kind="lsf"):
    return Features.of(("a", "b"), np.array([0, 0, len(values)]), values, 0.025, kind)


@pytest.mark.parametrize("kind", ["lsf", "plp"])
@pytest.mark.parametrize(
    ("d", "bits", "m"), [(1, 8, 6), (5, 8, 6), (10, 24, 6), (10, 48, 6), (10, 24, 40)]
)
def test_the_search_agrees_with_a_plain_one(kind, d, bits, m):
    joint = mixture(d, m)
    quantizer, x = design(joint, bits, kind), draw(joint)
    indices, points = plain_search(quantizer, x)
    assert quantizer.points(indices) == pytest.approx(points, abs=1e-9)
    assert np.mean(encode(quantizer, x, margin=1e30) == indices) > 0.995
    found = encode(quantizer, x)
    assert np.mean(found == indices) > 0.97
    ours, plain = (spectral_distortion(x, p).mean() for p in (quantizer.points(found), points))
    assert ours == pytest.approx(plain, rel=3e-3)


@pytest.mark.parametrize("bits", [1, 3, 8, 12])
def test_every_index_below_size_has_its_own_point(bits):
    quantizer = design(mixture(4), bits, "plp")
    indices = np.arange(quantizer.size)
    assert 0.85 * 2**bits <= quantizer.size <= 2**bits
    assert np.array_equal(encode(quantizer, quantizer.points(indices)), indices)
    with pytest.raises(ValueError, match="indices must lie"):
        quantizer.points(indices + 1)


def test_shares_follow_eq_17_and_volumes_eq_13():
    d, joint = 10, mixture(10)
    quantizer = design(joint, 36, "lsf")
    means, covariances = joint.means[:, :d], joint.covariances[:, :d, :d]
    lambdas = np.linalg.det(covariances) ** (1 / d)
    shares = (joint.weights * lambdas) ** (d / (d + 2))
    used = quantizer.levels.prod(axis=1) / (2**36 * shares / shares.sum())
    assert np.all((used > 0.97) & (used < 1 + 1e-9))
    indices = np.random.default_rng(0).integers(quantizer.size, size=700)
    points = quantizer.points(indices)
    log_g = [multivariate_normal(*g).logpdf(points) for g in zip(means, covariances, strict=True)]
    log_density = logsumexp(np.transpose(log_g) / 3, b=shares * lambdas ** (-d / 3), axis=1)
    assert np.ptp(quantizer.log_volumes(indices, points) + log_density) < 1e-5


@pytest.mark.parametrize("budget", [1, 2, 7, 30, 100, 500])
def test_levels_are_the_best_whole_ones(budget):
    variances = np.array([0.1, 1, 2.5])
    every = np.array(list(product(range(1, 31), repeat=3)))
    every = every[every.prod(axis=1) <= budget]
    best = every[(variances / every**2).sum(axis=1).argmin()]
    assert whole_levels(variances, budget).tolist() == best.tolist()


def test_error_falls_six_decibels_for_each_bit_a_dimension():
    joint = mixture(4)
    x = draw(joint, 4000)
    coarse, fine = (
        np.mean((q.points(encode(q, x)) - x) ** 2)
        for q in (design(joint, bits, "plp") for bits in (20, 24))
    )
    assert 10 * np.log10(coarse / fine) == pytest.approx(6.02, abs=0.4)


def test_silence_and_tones_give_a_usable_model():
    waves = [np.float32(np.sin(w * np.arange(16000))) for w in (0, np.pi / 4, 1)]
    features = Lsf().process(Audio.of(["a", "b", "c"], waves, 8000))
    block = GmmQuantizer(clusters=4)
    coded = block.process(features, block.fit(features, np.random.default_rng(0), iter))
    points = coded.quantizer.points(coded.indices)
    assert spectral_distortion(features.values, points).mean() < 0.5
    assert np.isfinite(coded.quantizer.log_volumes(coded.indices, points)).all()
    assert coded.layout() == block.layout({"features": features.layout()})


def test_an_empty_batch_and_the_most_bits():
    joint = mixture(2)
    coded = GmmQuantizer(bits=52).process(stream(np.zeros((0, 2))), joint)
    points = coded.quantizer.points(coded.indices)
    assert points.shape == (0, 2)
    assert coded.quantizer.log_volumes(coded.indices, points).shape == (0,)


@pytest.mark.parametrize("kind", ["lsf", "plp"])
def test_a_frame_whose_error_overflows_still_gets_an_index(kind):
    quantizer = design(mixture(2), 8, kind)
    indices = encode(quantizer, np.array([[3e38, -3e38], [0, 1e30]]))
    assert ((indices >= 0) & (indices < quantizer.size)).all()


def test_bad_frames_are_refused():
    joint = mixture(2)
    good, lost = stream(draw(joint, 5)), np.arange(5) == 2
    for features, cause in [
        (good.lose(lost), "needs every frame"),
        (good.keep(~lost), "needs every frame"),
        (stream(good.values * np.nan), "must be finite"),
        (stream(np.ones((5, 3))), "is for 2 features"),
    ]:
        with pytest.raises(BadInput, match=cause):
            GmmQuantizer().process(features, joint)
    with pytest.raises(BadInput, match="too few frames"):
        GmmQuantizer().fit(good, np.random.default_rng(0), iter)
