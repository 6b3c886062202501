"""Viterbi's algorithm, its whole link and min-sum decoding, beside GNU Radio's decoder."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from fadeline.blocks import Bits, SoftBits
from fadeline.blocks.channel_decoders import MinSum, Viterbi
from fadeline.blocks.channels import Awgn
from fadeline.blocks.codes import ConvolutionalCode, LdpcCode, RandomBlocks
from fadeline.blocks.codes.long_encoders import LongEncoder
from fadeline.blocks.modulation import Demodulate, Modulate
from fadeline.runner import run

from .measure import MissingPeer, Row, program, timed_in_turn

K, BLOCKS, BATCHES, EB_N0_DB = 256, 4096, 128, 3
# GNU Radio gives the newest input the lowest bit, so these are the generators 133 and 171.
GLUE = """
#include <gnuradio/fec/cc_decoder.h>
extern "C" void decode(unsigned char *soft, unsigned char *bits, int blocks) {
    static auto decoder =
        gr::fec::code::cc_decoder::make(256, 7, 2, {0155, 0117}, 0, 0, CC_TERMINATED);
    for (int b = 0; b < blocks; b++) decoder->generic_work(soft + 524 * b, bits + 256 * b);
}
"""
GENERATORS = [133, 171]


def gnu_radio() -> Callable[[np.ndarray], np.ndarray]:
    """Return its decoder, which takes bytes in which 255 is a sure 1."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(folder, "glue.cc"), Path(folder, "glue.so")
        source.write_text(GLUE)
        words = [program("g++"), "-O2", "-shared", "-fPIC", source, "-o", library, "-lgnuradio-fec"]
        if subprocess.run(words, capture_output=True).returncode:
            raise MissingPeer("GNU Radio's headers and libraries are not installed")
        glue = ctypes.CDLL(str(library))

    def decode(soft: np.ndarray) -> np.ndarray:
        bits = np.empty((len(soft), K), np.uint8)
        glue.decode(soft.ctypes, bits.ctypes, len(soft))
        return bits

    return decode


def as_bytes(values: np.ndarray) -> np.ndarray:
    return (128 - 40 * values).clip(0, 255).astype(np.uint8)


def received(encoder: LongEncoder, k: int) -> tuple[Bits, SoftBits]:
    source, rng = RandomBlocks(k=k, runs=1, blocks=BLOCKS), np.random.default_rng(0)
    sent = source.process(source.catalog().test, rng)
    arrived = Awgn(eb_n0_db=EB_N0_DB).process(Modulate().process(encoder.process(sent)), rng)
    return sent, Demodulate().process(arrived)


def link_by_hand(decode: Callable[[np.ndarray], np.ndarray]) -> float:
    rng, wrong = np.random.default_rng(0), 0
    sigma = np.float32((524 / K / 2 / 10 ** (EB_N0_DB / 10)) ** 0.5)
    for _ in range(BATCHES):
        bits = rng.integers(2, size=(BLOCKS, K), dtype=np.uint8)
        padded, words = np.pad(bits, ((0, 0), (6, 6))), np.zeros((2, BLOCKS, K + 6), np.uint8)
        for word, generator in zip(words, (0o133, 0o171), strict=True):
            for tap in (tap for tap in range(7) if generator >> tap & 1):
                word ^= padded[:, tap : tap + K + 6]
        values = sigma * rng.standard_normal((BLOCKS, 2 * (K + 6)), np.float32)
        values += 1 - 2 * np.stack(words, axis=2).reshape(values.shape).astype(np.float32)
        wrong += (decode(as_bytes(values)) != bits).any(axis=1).sum()
    return wrong / (BATCHES * BLOCKS)


def link_by_graph() -> float:
    code = {"code": "conv-140-64", "k": K, "encoder.generators": str(GENERATORS)}
    size = {"source.runs": BATCHES * BLOCKS // 256, "stop": {"passes": 1}}
    results = run("long-codes", code | size | {"eb_n0_db": EB_N0_DB}, workers=1, progress=False)
    return next(row.value for row in results.rows if row.metric == "fer")


def rows(data: Path) -> Iterator[Row]:
    decode, work = gnu_radio(), K * BLOCKS
    sent, soft = received(ConvolutionalCode(generators=GENERATORS), K)
    octets = as_bytes(soft.llrs / (4 * 10 ** (EB_N0_DB / 10) * K / soft.n))
    ldpc_sent, ldpc_soft = received(LdpcCode(file=data / "codes" / "WIMAX_288_576.alist"), 288)
    min_sum = MinSum(iterations=10, early_stop=False)
    (peer_seconds, theirs), (our_seconds, ours), (ldpc_seconds, ldpc_bits) = timed_in_turn(
        lambda: decode(octets),
        lambda: Viterbi().process(soft).bits,
        lambda: min_sum.process(ldpc_soft).bits,
        repeats=60,
    )
    errors = " and ".join(str((each != sent.bits).any(axis=1).sum()) for each in (ours, theirs))
    agreement = f"{errors} blocks wrong"
    yield Row("Viterbi, K = 7", "GNU Radio", work, "bit", our_seconds, peer_seconds, 2, agreement)

    agreement = f"{(ldpc_bits != ldpc_sent.bits).any(axis=1).sum()} blocks wrong"
    times = ldpc_seconds * K / 288, peer_seconds
    yield Row("LDPC (576,288)", "GNU Radio's Viterbi", work, "bit", *times, 1.4, agreement)

    links = timed_in_turn(link_by_graph, lambda: link_by_hand(decode))
    (our_seconds, ours), (peer_seconds, theirs) = links
    agreement = f"block error rate {ours:.5f} and {theirs:.5f}"
    times = our_seconds, peer_seconds
    yield Row(
        "The Viterbi link", "GNU Radio and NumPy", work * BATCHES, "bit", *times, 2, agreement
    )
