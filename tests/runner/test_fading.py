"""Table 4 of Bernard and Alwan, end to end."""

import pytest
import yaml

from fadeline.blocks import BadInput
from fadeline.graphs import load, shipped
from fadeline.runner import run

RAW_BER = [0.0288, 0.0355, 0.0435, 0.0530, 0.0642, 0.0771, 0.0919, 0.1085]


def test_raw_error_rates_and_bit_rates_are_the_papers():
    graph = yaml.safe_load(shipped()["fading"].read_bytes())
    del graph["nodes"]["accuracy"], graph["figures"], graph["finding"]
    results = run(graph, {"receiver": "soft"}, workers=1)
    assert [row.value for row in results.rows if row.metric == "ber"] == pytest.approx(
        RAW_BER, abs=0.0015
    )
    edges = [
        t.activity.outputs[""] for _, nodes in results.traces for t in nodes if t.node == "channel"
    ]
    assert [edge["bit/s"] for edge in edges] == pytest.approx([400] * 3 + [500] * 5)


def test_the_best_and_the_worst_link_on_real_speech(shared):
    settings = {"link": "8-7@9,10-5@2", "receiver": "hard,rho", "corpus": shared / "speech/fsdd"}
    rows = run("fading", settings, workers=1).rows
    found = {tuple(row.labels.values()): row.value for row in rows if row.metric == "accuracy"}
    assert found["8-7@9", "rho"] >= 95
    assert found["10-5@2", "rho"] >= 92 > found["10-5@2", "hard"]


def test_best_beats_rho_on_unseen_speakers_in_the_same_noise(shared):
    settings = {"link": "10-5@2", "receiver": "rho,best", "corpus": shared / "speech/an4-digits"}
    rows = run("fading", settings | {"speech.evaluate": "dev", "speech.fold": 4}, workers=1).rows
    found = {(row.labels["receiver"], row.metric): row for row in rows}
    assert found["best", "accuracy"].value > found["rho", "accuracy"].value + 3
    assert found["best", "ber"].n == found["rho", "ber"].n


@pytest.mark.parametrize("decoder", ["lp", "gmm_p", "ml", "mmse"])
def test_a_predictive_quantizer_is_refused_by_decoders_that_need_fixed_values(decoder):
    settings = {"receiver": "soft", "decoded": f"{{block: {decoder}}}"}
    assert load("fading", settings | {"quantizer.prediction": 0}).points
    with pytest.raises(BadInput, match=r"predictive.*dequantize"):
        load("fading", settings)
