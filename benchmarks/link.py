"""A whole link, run as a graph, beside the same link in komm."""

from collections.abc import Iterator
from pathlib import Path

import komm
import numpy as np

from fadeline.blocks.codes import LinearCode
from fadeline.runner import run

from .measure import Row, timed_in_turn

FRAMES, AT_ONCE, SNR_DB = 2**22, 2**12, 4


def rows(data: Path) -> Iterator[Row]:
    code = komm.BlockCode(LinearCode(n=10).code(5).generator)
    decoder = komm.ExhaustiveCodewordDecoder(code, input_type="soft")

    def peer() -> float:
        rng, errors = np.random.default_rng(0), 0
        channel = komm.GaussianChannel(noise_power=0.5 / 10 ** (SNR_DB / 10), rng=rng)
        for _ in range(FRAMES // AT_ONCE):
            bits = rng.integers(2, size=(AT_ONCE, 5))
            gains = rng.rayleigh(0.5**0.5, (AT_ONCE, 10))
            values = channel.transmit(gains * (1 - 2 * code.encode(bits)))
            errors += (decoder.decode(gains * values) != bits).any(axis=1).sum()
        return errors / FRAMES

    def ours() -> float:
        point = {"code": "10-5", "snr_db": SNR_DB, "decoder": "soft", "stop": {"frames": FRAMES}}
        results = run("block-codes", point, workers=1, progress=False)
        return next(row["value"] for row in results if row["metric"] == "fer")

    (our_seconds, found), (peer_seconds, expected) = timed_in_turn(ours, peer, repeats=4)
    assert abs(found - expected) < 5 * (2 * expected / FRAMES) ** 0.5
    agreement = f"frame error rate {found:.5f} and {expected:.5f}"
    yield Row(
        "(10,5), Rayleigh, soft ML",
        "komm",
        FRAMES,
        "frames",
        our_seconds,
        peer_seconds,
        2,
        agreement,
    )
