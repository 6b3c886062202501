from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from fadeline.blocks import BadInput, Features
from fadeline.blocks.mathematics.spectra import flat, spectral_distortion
from fadeline.blocks.quantizers import GmmQuantizer, LatticeQuantizer
from fadeline.blocks.quantizers.lattice.ellipsoids import BUDGET, count, number_of, point_of, totals
from fadeline.blocks.quantizers.lattice.lattices import WIDENING
from fadeline.blocks.quantizers.lattice.warping import error_roots, unwarp, warp
from fadeline.runner import run


def frames(d, count, seed=0):
    """Ordered, inside (0, π), and with some narrow gaps."""
    gaps = np.random.default_rng(seed).dirichlet(np.linspace(3, 9, d + 1), count)
    return np.pi * np.cumsum(gaps, axis=1)[:, :-1]


def stream(values, kind):
    return Features.of(("a",), np.array([0, len(values)]), values, 0.025, kind)


@cache
def model(d, kind):
    training = stream(frames(d, 3000), kind)
    return LatticeQuantizer(clusters=4).fit(training, np.random.default_rng(0), iter)


def quantized(x, bits, kind):
    sent = LatticeQuantizer(bits=bits).process(stream(x, kind), model(x.shape[1], kind))
    return sent.quantizer, sent.indices


def errors(x, points, kind):
    if kind == "lsf":
        return spectral_distortion(x, points)
    return np.linalg.norm(x[:, None] - points, axis=2)


@pytest.mark.parametrize("half_axes", [[7.5], [0.7, 6], [2, 3.1, 4, 6.4], [1.5, 2, 3, 4, 5]])
def test_every_point_in_the_ellipsoid_has_its_number(half_axes):
    prices = BUDGET / np.array(half_axes) ** 2
    ways, point = count(prices), np.empty(len(prices), np.int64)
    for coset in 0, 1:
        v = np.array(list(product(range(-4, 5), repeat=len(prices))))[:, ::-1]
        u = 2 * v[v.sum(axis=1) % 2 == 0] + coset
        inside = u[np.floor(u**2 * prices + 0.5).sum(axis=1) <= BUDGET]
        assert totals(ways)[coset] == len(inside)
        for number, wanted in enumerate(inside):
            point_of(float(number), coset, prices, ways[coset], point)
            assert point.tolist() == wanted.tolist()
            assert number_of(point, prices, ways[coset]) == number


@pytest.mark.parametrize("d", [1, 7, 10, 24])
def test_warping_is_undone_and_its_metric_is_the_distortion(d):
    x = frames(d, 300)
    y = warp(x, "lsf")
    assert unwarp(y, "lsf") == pytest.approx(x, abs=1e-5)
    step = np.random.default_rng(1).normal(size=x.shape) * 0.003
    expected = np.linalg.norm(error_roots(x, "lsf") @ step[:, :, None], axis=(1, 2))
    found = spectral_distortion(x, unwarp(y + step, "lsf"))
    assert np.median(abs(found / expected - 1)) < 0.03


@pytest.mark.parametrize("kind", ["lsf", "plp"])
@pytest.mark.parametrize(("d", "bits"), [(1, 6), (3, 9), (10, 1), (10, 12)])
def test_the_search_is_nearly_as_good_as_trying_every_index(kind, d, bits):
    x = frames(d, 60, seed=1)
    quantizer, indices = quantized(x, bits, kind)
    assert 0.9 * 2**bits < quantizer.size <= 2**bits
    points = quantizer.points(np.arange(quantizer.size))
    assert len(np.unique(points, axis=0)) == quantizer.size
    every = errors(x, np.tile(points, (len(x), 1, 1)), kind)
    assert every[np.arange(len(x)), indices].mean() < 1.02 * every.min(axis=1).mean()


@pytest.mark.parametrize("bits", [24, 52])
def test_any_index_is_ordered_lsfs_that_encode_to_it(bits):
    quantizer, _ = quantized(frames(10, 1), bits, "lsf")
    assert 0.99 * 2**bits < quantizer.size <= 2**bits
    indices = np.r_[
        0, quantizer.size - 1, np.random.default_rng(0).integers(0, quantizer.size, 900)
    ]
    points = quantizer.points(indices)
    assert (np.diff(points, prepend=0, append=np.pi) > 0).all()
    assert np.mean(quantized(points, bits, "lsf")[1] == indices) > 0.99
    for outside in -1, quantizer.size:
        with pytest.raises(ValueError, match="indices must lie"):
            quantizer.points(np.array([outside]))


@pytest.mark.parametrize("kind", ["lsf", "plp"])
def test_neither_indices_nor_points_depend_on_the_batch(kind):
    x = frames(10, 1500, seed=1)
    quantizer, indices = quantized(x, 24, kind)
    cuts = [1, 2, 35, 1100]
    apart = [quantized(some, 24, kind)[1] for some in np.split(x, cuts)]
    assert np.array_equal(np.concatenate(apart), indices)
    points = np.concatenate([quantizer.points(some) for some in apart])
    assert points == pytest.approx(quantizer.points(indices), abs=1e-12)


def test_volumes_are_the_inverse_of_the_widened_density():
    quantizer, indices = quantized(frames(10, 600), 24, "lsf")
    points, source = quantizer.points(indices), quantizer.source
    terms = [
        np.log(weight) + multivariate_normal(mean[:10], WIDENING * c[:10, :10]).logpdf(points)
        for weight, mean, c in zip(source.weights, source.means, source.covariances, strict=True)
    ]
    assert np.ptp(quantizer.log_volumes(indices, points) + logsumexp(terms, axis=0)) < 1e-3


@pytest.mark.parametrize("kind", ["lsf", "plp"])
def test_frames_unlike_any_in_training_get_a_point_on_their_side(kind):
    x = np.array([np.zeros(10), np.full(10, np.pi), flat(10) / 9, np.full(10, 1e6)])
    quantizer, indices = quantized(x, 24, kind)
    above = quantizer.points(indices).mean(axis=1) > frames(10, 100).mean()
    assert above.tolist() == [False, True, False, True]


@pytest.mark.parametrize("kind", ["lsf", "plp"])
def test_training_frames_that_never_vary(kind):
    block, same = LatticeQuantizer(clusters=2), stream(np.tile(flat(10), (200, 1)), kind)
    sent = block.process(same, block.fit(same, np.random.default_rng(0), iter))
    assert sent.quantizer.points(sent.indices) == pytest.approx(same.values, abs=0.02)


def test_other_features_have_less_error_than_with_the_papers_quantizer():
    x = frames(10, 1000, seed=1)
    grids = GmmQuantizer().process(stream(x, "plp"), model(10, "plp").source)
    quantizer, indices = quantized(x, 24, "plp")
    theirs = np.mean((grids.quantizer.points(grids.indices) - x) ** 2)
    assert np.mean((quantizer.points(indices) - x) ** 2) < 0.9 * theirs


def test_bad_input_is_refused():
    with pytest.raises(BadInput, match="Set bits to at most 16"):
        LatticeQuantizer().layout({"features": {"width": 2}})
    with pytest.raises(BadInput, match="must be finite"):
        quantized(np.full((1, 10), np.nan), 24, "lsf")


def test_the_list_decoders_can_use_it():
    settings = {"quantizer": "{block: lattice_quantizer, clusters: 8}", "excess": 1}
    rows = run("gmm-erasure", settings | {"stop.passes": 1}, workers=1).rows
    lsd = {row.labels["decoder"]: row.value for row in rows if row.metric == "lsd"}
    assert max(lsd["ml"], lsd["mmse"]) < 0.6 * lsd["lp"]
