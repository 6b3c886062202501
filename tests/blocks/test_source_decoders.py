from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from fadeline.blocks import BadInput, Candidates, Indices
from fadeline.blocks.source_decoders import Dequantize, GmmP, Lp, Ml, Mmse, estimates
from fadeline.blocks.streams import JointGmm, Lists, Quantizer, offsets_of

from ..list_equations import decode

DECODERS = {"lp": Lp(), "gmm_p": GmmP(), "ml": Ml(), "mmse": Mmse()}
EVERY_BLOCK = [*DECODERS.values(), Dequantize()]


@dataclass(frozen=True, kw_only=True, eq=False)
class Codebook(Quantizer):
    table: np.ndarray
    volumes: np.ndarray

    def points(self, indices):
        return self.table[indices]

    def log_volumes(self, indices, points):
        return self.volumes[indices]


def codebook(size=64, d=4, m=5, scale=1.0, kind="plp"):
    rng = np.random.default_rng(size)
    roots = 0.4 * scale * rng.normal(size=(m, 2 * d, 4 * d))
    means = 1.5 + scale * rng.normal(size=(m, 2 * d))
    source = JointGmm(rng.dirichlet(np.ones(m)), means, roots @ roots.mT)
    table = (1.5 + scale * rng.normal(size=(size, d))).astype(np.float32)
    return Codebook(
        bits=size.bit_length(), size=size, width=d, kind=kind, source=source, table=table,
        volumes=rng.normal(size=size),
    )  # fmt: skip


def stream(quantizer, lengths, sizes, seed=0):
    """Random soft lists, with flags that are set at random wherever there is a list."""
    rng = np.random.default_rng(seed)
    sizes = np.array(sizes, np.int64)
    indices = [rng.choice(quantizer.size, n, replace=False) for n in [0, *sizes]]
    logs = [-0.3 * rng.random() * np.arange(n, dtype=np.float32) for n in [0, *sizes]]
    return Candidates(
        ids=tuple(map(str, range(len(lengths)))),
        offsets=offsets_of(np.array(lengths, np.int64)),
        k=quantizer.bits,
        period=0.02,
        quantizer=quantizer,
        lists=Lists(offsets_of(sizes), np.concatenate(indices), np.concatenate(logs)),
        erased=(sizes == 0) | (rng.random(len(sizes)) < 0.4),
        reliability=rng.random(len(sizes), np.float32),
    )


def mixed(quantizer):
    sizes = np.random.default_rng(1).choice([0, 1, 2, 8, 32], 150)
    sizes[[0, 50, 100]] = 8, 0, 1
    return stream(quantizer, [0, 50, 50, 0, 50, 0], sizes)


@pytest.mark.parametrize("rule", DECODERS)
@pytest.mark.parametrize(
    ("shape", "scale"),
    [
        ({}, 1),
        ({"size": 9000, "d": 10, "m": 32}, 0.03),
        ({"d": 1, "m": 1}, 1e3),
        ({"m": 70}, 1),
        ({"kind": "lsf"}, 1),
    ],
)
def test_decoders_follow_the_equations(rule, shape, scale):
    candidates = mixed(codebook(**shape, scale=scale))
    out = DECODERS[rule].process(candidates)
    np.testing.assert_allclose(out.values, decode(candidates, rule), atol=3e-4 * scale)
    assert (out.weights == 1).all() and not out.missing.any()
    assert out.layout() == DECODERS[rule].layout({"candidates": candidates.layout()})


def test_mmse_agrees_with_the_joint_density_itself():
    quantizer = codebook()
    candidates = stream(quantizer, [2], [1, 20])
    first, *listed = candidates.lists.indices
    x = quantizer.table[listed]
    pairs = np.hstack([x, np.tile(quantizer.table[first], (20, 1))])
    clusters = zip(*vars(quantizer.source).values(), strict=True)
    p = sum(w * multivariate_normal(mean, c).pdf(pairs) for w, mean, c in clusters)
    p *= np.exp(quantizer.volumes[listed] + candidates.lists.log_likelihoods[1:])
    np.testing.assert_allclose(Mmse().process(candidates).values[1], p @ x / p.sum(), atol=1e-4)


def test_long_lists_are_decoded_a_few_at_a_time(monkeypatch):
    candidates = stream(codebook(size=9000), [12], [4096, 0, 4096, 1] * 3)
    expected, asked = decode(candidates, "mmse"), []
    monkeypatch.setattr(Codebook, "points", lambda q, i: asked.append(len(i)) or q.table[i])
    np.testing.assert_allclose(Mmse().process(candidates).values, expected, atol=3e-4)
    assert max(asked) <= estimates.ENTRIES_AT_ONCE + 4096 < len(candidates.lists.indices)


@pytest.mark.parametrize("rule", DECODERS)
def test_points_far_from_the_model_give_finite_estimates(rule):
    quantizer = codebook()
    candidates = mixed(replace(quantizer, table=1e4 * quantizer.table))
    assert np.isfinite(DECODERS[rule].process(candidates).values).all()


@pytest.mark.parametrize("rule", DECODERS)
def test_a_lost_utterance_is_the_mean_at_weight_zero(rule):
    quantizer = codebook()
    candidates = stream(quantizer, [2, 3], [1, 1, 0, 64, 0])
    ties = replace(candidates.lists, log_likelihoods=0 * candidates.lists.log_likelihoods)
    out = DECODERS[rule].process(candidates.replace(lists=ties, erased=np.arange(5) >= 2))
    assert out.weights[:, 0].tolist() == [1, 1, 0, 0, 0] and not out.missing.any()
    mean = quantizer.source.weights @ quantizer.source.means[:, :4]
    np.testing.assert_allclose(out.values[2:], [mean] * 3, rtol=1e-6)


def test_a_soft_list_of_every_index_counts_as_arrived():
    assert Mmse().process(stream(codebook(), [1], [64])).weights.tolist() == [[1]]


@pytest.mark.parametrize("block", EVERY_BLOCK)
@pytest.mark.parametrize("lengths", [[], [0, 0]])
def test_empty_batches(block, lengths):
    assert block.process(stream(codebook(kind="lsf"), lengths, [])).values.shape == (0, 4)


@pytest.mark.parametrize("block", EVERY_BLOCK)
def test_lsfs_come_out_in_order(block):
    out = block.process(mixed(codebook(kind="lsf")))
    assert (np.diff(out.values[~out.missing], prepend=0, append=np.pi) > 0).all()


def test_dequantize_loses_erased_frames_and_weighs_the_rest():
    candidates = mixed(codebook())
    kept = ~candidates.erased
    out = Dequantize(weights="lambda").process(candidates)
    points = candidates.quantizer.table[candidates.best()]
    np.testing.assert_array_equal(out.values, points * kept[:, None])
    np.testing.assert_array_equal(out.missing, candidates.erased)
    np.testing.assert_array_equal(out.weights[:, 0], kept * candidates.reliability**2)
    np.testing.assert_array_equal(Dequantize().process(candidates).weights[:, 0], kept)

    direct = Dequantize(weights="lambda").process(
        Indices(**candidates.heritage(), indices=candidates.best())
    )
    np.testing.assert_array_equal(direct.values, points)
    assert (direct.weights == 1).all()


@pytest.mark.parametrize("block", EVERY_BLOCK)
def test_random_bits_are_refused(block):
    assert block.layout({"candidates": {}}) == {}
    with pytest.raises(BadInput, match="random bits"):
        block.layout({"candidates": {"quantized": False}})
    with pytest.raises(BadInput, match="random bits"):
        block.process(mixed(codebook()).replace(quantizer=None))


@pytest.mark.parametrize("rule", DECODERS)
def test_only_dequantize_takes_a_predictive_quantizer(rule):
    candidates = mixed(replace(codebook(), predictive=True))
    inputs = {"candidates": candidates.layout()}
    assert Dequantize().layout(inputs) == Dequantize().process(candidates).layout()
    with pytest.raises(BadInput, match="dequantize"):
        DECODERS[rule].layout(inputs)
    with pytest.raises(BadInput, match="dequantize"):
        DECODERS[rule].process(candidates)
