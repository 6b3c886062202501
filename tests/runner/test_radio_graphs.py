"""The graphs of radio links, on real speech."""

import itertools

import numpy as np
import pytest
import yaml

from fadeline.blocks import Features, Indices
from fadeline.blocks.codes import PackBits
from fadeline.blocks.concealment import ConsistencyCheck
from fadeline.blocks.mathematics.binary_codes import to_bits
from fadeline.blocks.source_decoders import SplitMmse
from fadeline.blocks.streams.quantizer import SplitQuantizer
from fadeline.graphs import shipped
from fadeline.runner import run


def figures(results):
    return {(*row.labels.values(), row.metric): row.value for row in results.rows}


def test_soft_decoding_adds_under_half_of_the_baselines_errors(shared, tmp_path):
    few = {"corpus": shared / "speech/an4-digits", "speech.evaluate": "dev", "stop.passes": 1}
    results = run("dsr", few | {"link": "clean,3@5"}, workers=1, out=tmp_path)
    found, clean = figures(results), figures(results)["clean", "etsi", "accuracy"]
    assert clean > 95
    assert (
        0
        <= clean - found["3@5", "best", "accuracy"]
        < (clean - found["3@5", "etsi", "accuracy"]) / 2
    )

    packets = {
        "packets": {"block": "packetize", "in": "quantizer"},
        "network": {"block": "gilbert", "in": "packets", "loss": 0.2, "burst": 2},
        "checked": {"block": "depacketize", "in": "network"},
    }
    graph = yaml.safe_load(shipped()["dsr"].read_bytes())
    del graph["sweep"], graph["figures"]
    graph["vars"] = {"corpus": "synthetic"}
    for radio in "channel", "soft", "hard":
        del graph["nodes"][radio]
    for decoder in "dequantize", "split_mmse":
        graph["nodes"]["decoded"] = {"block": decoder, "in": "checked"}
        assert run(graph, few | packets, workers=1).rows[0].value > clean - 4


def test_slow_fading_hurts_more_and_interleaving_helps(shared, tmp_path):
    few = {"corpus": shared / "speech/librispeech", "speech.minutes": 0.7, "stop.passes": 1}
    points = {"speed_kmh": [3, 100], "depth": [1, 8], "quantizer.clusters": 4}
    found = figures(run("mobile", few | points, workers=1, out=tmp_path))
    assert found["3", "1", "lsd"] > found["3", "8", "lsd"] > found["100", "8", "lsd"]
    assert found["3", "1", "lsd"] > found["100", "1", "lsd"]
    # Two frames of 25 ms are gathered and then sent, and seven more blocks are waited for.
    assert [found["3", depth, "delay"] for depth in "18"] == pytest.approx([100, 450])


def test_every_long_code_beats_none_at_6_db(tmp_path):
    found = figures(run("long-codes", {"eb_n0_db": 6, "stop.passes": 1}, workers=1, out=tmp_path))
    rates = {code: value for (code, *_, metric), value in found.items() if metric == "ber"}
    assert rates.pop("uncoded") == pytest.approx(2.39e-3, rel=0.1)
    assert len(rates) == 5 and max(rates.values()) < 1e-3


def test_split_mmse_beside_brute_force():
    rng = np.random.default_rng(0)
    codebooks = rng.normal(size=(4, 2)), rng.normal(size=(2, 1))
    quantizer = SplitQuantizer(bits=3, size=8, width=3, kind="mfcc", codebooks=codebooks)
    frames = {"ids": ("a",), "offsets": np.array([0, 5]), "k": 3, "period": 0.01}
    sent = PackBits(frames=2).process(Indices(**frames, quantizer=quantizer, indices=np.arange(5)))
    soft = sent.delivered().with_llrs(rng.normal(0, 2, (3, 6)))
    joints = [rng.dirichlet(np.ones(size**2)).reshape(size, size) for size in (4, 2)]
    llrs, expected = soft.llrs.reshape(6, 3)[:5], []
    for own, codebook, joint in zip(np.hsplit(llrs, [2]), codebooks, joints, strict=True):
        paths = np.array(list(itertools.product(range(len(joint)), repeat=5)))
        steps = (joint / joint.sum(axis=1, keepdims=True))[paths[:, :-1], paths[:, 1:]]
        weights = joint.sum(axis=1)[paths[:, 0]] * steps.prod(axis=1)
        weights *= np.exp(-(to_bits(paths, own.shape[1]) * own).sum(axis=(1, 2)))
        expected.append(np.average(codebook[paths], axis=0, weights=weights))
    assert SplitMmse().process(soft, joints).values == pytest.approx(np.hstack(expected), abs=1e-5)


def test_only_unlike_pairs_next_to_a_loss_are_dropped():
    # A pair of frames is lost (x), alike (=), or unlike in one (1) or two (2) pairs of features.
    pairs, expected = "22x221=2=", "-xxxx----"
    changes = {"x": [0, 0, 0], "=": [0, 0, 0], "1": [2, 2, 0], "2": [0, 2, 2]}
    values = np.array([row for pair in pairs for row in ([0, 0, 0], changes[pair])])
    features = Features.of(("a",), np.array([0, len(values)]), values, 0.01, "mfcc")
    arrived = features.lose(np.repeat([pair == "x" for pair in pairs], 2))
    missing = ConsistencyCheck().process(arrived, np.ones(3)).missing
    assert missing.tolist() == np.repeat([mark == "x" for mark in expected], 2).tolist()
