"""Every channel decoder with every source decoder, each swapped in with one line."""

import pytest

from fadeline.blocks import BadInput
from fadeline.graphs import load
from fadeline.runner import run

CHANNEL_DECODERS = ["hard_decoder", "soft_decoder", "osd_decoder", "rs_decoder", "erasure_decoder"]
SOURCE_DECODERS = ["dequantize", "lp", "gmm_p", "ml", "mmse", "smoother"]
SMALL = {
    "es_n0_db": 3,
    "decoder": "mmse",
    "quantizer.bits": 9,
    "encoder": {"block": "rs_code", "m": 3, "n": 5},
}


@pytest.mark.parametrize(
    "channel",
    [
        {"block": "rayleigh", "es_n0_db": 2},
        {"block": "bsc", "p": 0.05},
        {"block": "bec", "p": 0.25},
    ],
    ids=lambda channel: channel["block"],
)
def test_the_whole_matrix(channel):
    names = CHANNEL_DECODERS if channel["block"] == "bec" else CHANNEL_DECODERS[:-1]
    swaps = {
        "channel": channel,
        "lists": [{"block": name} for name in names],
        "decoded": [{"block": name} for name in SOURCE_DECODERS],
    }
    results = run("gmm-awgn", SMALL | swaps, workers=1)
    values = iter(row.value for row in results.rows if row.metric == "lsd")
    for name in names:
        found = {source: next(values) for source in SOURCE_DECODERS}
        assert all(2 < value < 15 for value in found.values()), name
        assert found["mmse"] <= min(found["gmm_p"], found["dequantize"]) + 1e-6, name
        assert found["smoother"] < found["mmse"], name


@pytest.mark.parametrize(
    ("graph", "settings", "message"),
    [
        ("gmm-awgn", {"lists": "{block: erasure_decoder}"}, "makes errors. Use soft_decoder"),
        ("gmm-awgn", {"lists": "{block: soft_decoder}"}, "not 24. Use osd_decoder or rs_decoder"),
        ("gmm-awgn", {"lists": "{block: hard_decoder}"}, "not 24. Use osd_decoder"),
        ("gmm-awgn", {"lists.in": "encoder", "es_n0_db": 0}, "gives Codewords. Put .*awgn"),
        ("gmm-awgn", {"channel.eb_n0_db": 3}, "either es_n0_db"),
        ("block-codes", {"encoder.n": 40, "code": "10-5"}, "searched for up to"),
        ("block-codes", {"fer.in": "{sent: encoder, test: decoder}"}, "needs Indices"),
    ],
)
def test_a_pair_that_makes_no_sense_is_explained(graph, settings, message):
    with pytest.raises(BadInput, match=message):
        load(graph, settings)


def test_block_codes_orders_its_decoders():
    results = run("block-codes", {"code": "10-5", "snr_db": 2}, workers=1)
    found = {(row.labels["decoder"], row.metric): row.value for row in results.rows}
    assert found["soft", "ber"] == pytest.approx(0.1085, abs=0.001)
    assert found["soft", "fer"] < found["lambda", "fer"]
    assert found["soft", "fer"] < found["hard", "fer"]
    assert found["lambda", "fer.undetected"] < found["soft", "fer.undetected"] / 2
