"""A label never names something that did not run."""

import pytest

from fadeline.blocks import BadInput
from fadeline.graphs import load


@pytest.mark.parametrize(
    ("graph", "settings", "axis", "labels"),
    [
        ("independent-loss", {"loss": "0.1", "channel.p": "0.95"}, "loss", ["channel.p: 0.95"]),
        ("independent-loss", {"loss": "0.1", "channel.p": "0.1"}, "loss", ["0.1"]),
        ("independent-loss", {"loss": "0.1", "channel.p": "0.2,0.3"}, "loss", ["channel.p as set"]),
        (
            "independent-loss",
            {"loss": "0", "channel": "{block: gilbert, loss: 0.1, burst: 4}"},
            "loss",
            ["channel: gilbert"],
        ),
        (
            "independent-loss",
            {"receiver": "repeat,rho,best", "conceal": "{block: drop}"},
            "receiver",
            ["conceal: drop", "best"],
        ),
        (
            "independent-loss",
            {"receiver": "repeat,rho", "conceal.weights": "rho"},
            "receiver",
            ["repeat with conceal.weights: rho", "rho"],
        ),
        (
            "independent-loss",
            {"receiver": "repeat,best", "dynamic.width": "3"},
            "receiver",
            ["repeat", "best"],
        ),
        (
            "gmm-erasure",
            {"decoder": "mmse", "decoded": "{block: gmm_p}"},
            "decoder",
            ["decoded: gmm_p"],
        ),
        (
            "gmm-erasure",
            {"decoder": "lp,ml", "decoded.block": "mmse"},
            "decoder",
            ["decoded: mmse"],
        ),
        (
            "all-losses",
            {"losses": "0.1,5/10", "channel.p": "0.5"},
            "losses",
            ["channel: erasure and channel.p: 0.5", "5/10"],
        ),
        (
            "fading",
            {"link": "10-5@2", "es_n0_db": "9"},
            "link",
            ["10-5@2 with channel.es_n0_db: 9"],
        ),
        ("fading", {"link": "10-5@2", "quantizer.prediction": "0"}, "link", ["10-5@2"]),
        (
            "errors-or-erasures",
            {"k": "5,6", "quantizer/vq.bits": "7"},
            "k",
            ["quantizer/vq.bits: 7"],
        ),
        (
            "long-codes",
            {"code": "conv-256-192", "eb_n0_db": "1", "encoder": "{block: convolutional_code}"},
            "code",
            ["encoder as set and source.k: 192"],
        ),
        ("block-codes", {"stop.passes": "1,2", "stop": "{passes: 3}"}, "stop.passes", ["1", "2"]),
    ],
)
def test_a_label_follows_what_set_has_changed(graph, settings, axis, labels):
    loaded = load(graph, settings)
    assert loaded.axes[axis] == labels
    assert len({str(point) for point in loaded.points}) == len(loaded.points)
    assert {point.labels[axis] for point in loaded.points} == set(labels)


def test_one_target_cannot_be_set_twice(fadeline):
    result = fadeline("check", "independent-loss", "--set", "loss=0.1", "--set", "loss =0.2")
    assert (result.exit_code, "'loss' is set twice" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("graph", "settings", "message"),
    [
        (
            "gmm-erasure",
            {
                "centre": "{block: normalize, in: decoded}",
                "lsd.in": "{reference: lsf, test: centre}",
            },
            "must have kind lsf, but has lsf without its mean",
        ),
        (
            "independent-loss",
            {"cut": "{block: erasure, in: speech.audio, p: 0.1}", "plp.in": "cut"},
            "not in single samples",
        ),
    ],
)
def test_check_refuses_what_could_only_mislead(graph, settings, message):
    with pytest.raises(BadInput, match=message):
        load(graph, settings)
