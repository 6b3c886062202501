import pytest

from fadeline.blocks import BadInput
from fadeline.graphs import load

FAULTS = [
    ("encoder", "{block: linear_code, generator: [110, 011, 101]}", "3 rows but rank 2"),
    ("encoder", "{block: linear_code, generator: [[1, 0], [0, 1], [1, 1]]}", "k ≤ n"),
    ("encoder", "{block: linear_code, generator: [110, 01]}", "differ in length"),
    ("encoder", "{block: linear_code, generator: [1 0 1, 0 1 1]}", "takes 2 bits, but .* have 24"),
    ("encoder", "{block: linear_code, name: parity, n: 20}", "n must be at least k"),
    ("encoder", "{block: linear_code, name: hamming, n: 40}", "n = 29 or 30"),
    ("encoder", "{block: linear_code}", "give either"),
    ("encoder", "{block: rs_code, m: 5, n: 9}", "whole symbols"),
    ("encoder", "{block: rs_code, m: 4, n: 16}", "at most 15"),
    ("encoder", "{block: rs_code, m: 4, n: 5}", "n must be at least k"),
    ("channel.excess", "25", "at most the index's 24 bits"),
    ("channel.p", "0.1", "either p or excess"),
    ("channel", "{block: bsc, p: 0.1}", "the channel makes errors"),
    ("lists", "{block: rs_decoder}", "needs a Reed-Solomon code"),
    ("channel.in", "quantizer", "gives Indices. Put between them: linear_code or rs_code"),
    ("channel", "{block: erasure, in: lsf, p: 0.1, unit: bit}", "Features has no bits"),
]


@pytest.mark.parametrize(("target", "value", "message"), FAULTS)
def test_check_refuses(target, value, message):
    with pytest.raises(BadInput, match=message):
        load("gmm-erasure", {"excess": "1", target: value})
