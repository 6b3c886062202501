"""Layered min-sum decoding of LDPC codes, on 32 blocks at once."""

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..mathematics.lanes import (
    LANES,
    filled,
    greatest,
    least,
    less,
    load,
    rows_of_lanes,
    scaled,
    store,
    times_sign,
    where,
)
from ..mathematics.ldpc import ParityChecks
from ..streams import Bits, SoftBits
from ..streams.bits import layout_before_stage
from .quantized import quantize


class MinSum(Block):
    """Decode an LDPC code by normalized min-sum, one check after another.

    Each check tells each of its bits the product of the others' signs, times their least size,
    times `factor`. A block whose checks do not all hold in the end is marked as failed. The output
    is hard, since these sums are no true probabilities. The rule is that of Chen, Dholakia,
    Eleftheriou, Fossorier and Hu, "Reduced-complexity decoding of LDPC codes".
    """

    iterations: int = Field(
        20, ge=1, le=1000, description="The most times that the decoder visits each check."
    )
    factor: float = Field(
        0.825,
        gt=0,
        le=1,
        description="The scale of each message, since the minimum overstates its size.",
    )
    early_stop: bool = Field(True, description="Keep a block's bits once all its checks hold.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_before_stage(inputs["bits"], "ldpc_code")

    def process(self, bits: SoftBits) -> Bits:
        messages, failed = self.decode(bits.stages[-1].code, bits.llrs, bits.stages[-1].k)
        return Bits(**bits.undone(failed), bits=messages)

    def decode(self, code: ParityChecks, llrs: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the messages, (blocks, k), and a flag for each block that failed."""
        # A bit's sum has its input and a message from each of its checks, so it fits int16.
        limit = np.iinfo(np.int16).max // (int(np.bincount(code.columns).max()) + 1)
        factor = np.full((1, LANES), min(round(self.factor * 65536), 65535)).astype(np.int16)
        sent, widest = code.sent(k), int(np.diff(code.bounds).max())
        scratch = [rows_of_lanes(n) for n in (len(sent), code.n, len(code.columns), widest)]
        messages, failed = np.empty((len(llrs), k), np.uint8), np.empty(len(llrs), bool)
        checks, places = (code.bounds, code.columns), (sent, code.message_places[:k])
        rounds = self.iterations, self.early_stop
        _decode(llrs, limit, factor, *rounds, *checks, *places, *scratch, messages, failed)
        return messages, failed


@numba.njit(cache=True, nogil=True)
def _decode(
    llrs: np.ndarray,
    limit: int,
    factor: np.ndarray,
    iterations: int,
    early_stop: bool,
    bounds: np.ndarray,
    columns: np.ndarray,
    sent: np.ndarray,
    message_places: np.ndarray,
    inputs: np.ndarray,
    sums: np.ndarray,
    told: np.ndarray,
    others: np.ndarray,
    messages: np.ndarray,
    failed: np.ndarray,
) -> None:
    rows = np.zeros((LANES, llrs.shape[1]), np.int16)
    kept = np.zeros(len(message_places), np.uint32)  # Each holds a message bit of every lane.
    for first in range(0, len(llrs), LANES):
        count = min(LANES, len(llrs) - first)
        quantize(llrs[first : first + count], limit / 16, limit, rows, inputs)
        for bit in range(len(sums)):
            store(sums, bit, filled(limit))  # A bit that is not sent is known to be 0.
        for i in range(len(sent)):
            store(sums, sent[i], load(inputs, i))
        for edge in range(len(told)):
            store(told, edge, filled(0))
        open_lanes = (1 << count) - 1
        for iteration in range(iterations):
            _update(bounds, columns, limit, factor, sums, told, others)
            if early_stop or iteration == iterations - 1:
                for i in range(len(kept)):
                    ones = less(load(sums, message_places[i]), 0)
                    kept[i] = ones & open_lanes | kept[i] & ~open_lanes
                open_lanes &= _unsolved(bounds, columns, sums)
                if not open_lanes:
                    break
        for lane in range(count):
            failed[first + lane] = open_lanes >> lane & 1
            message = messages[first + lane]
            for i in range(len(kept)):
                message[i] = kept[i] & np.uint32(1 << lane) != 0


@numba.njit(cache=True, nogil=True)
def _update(
    bounds: np.ndarray,
    columns: np.ndarray,
    limit: int,
    factor: np.ndarray,
    sums: np.ndarray,
    told: np.ndarray,
    others: np.ndarray,
) -> None:
    """Let each check in turn replace what it `told` its bits, given what the `others` say."""
    for check in range(len(bounds) - 1):
        start, size = bounds[check], bounds[check + 1] - bounds[check]
        smallest, second, signs = filled(limit), filled(limit), filled(0)
        for i in range(size):
            value = load(sums, columns[np.uint64(start + i)]) - load(told, start + i)
            store(others, i, value)
            magnitude = times_sign(value, value)
            second = least(second, greatest(smallest, magnitude))
            smallest, signs = least(smallest, magnitude), signs ^ value
        usual, to_weakest = scaled(smallest, load(factor, 0)), scaled(second, load(factor, 0))
        for i in range(size):
            value = load(others, i)
            is_stronger = less(smallest, times_sign(value, value))
            # Given a plain choice between two products, LLVM multiplies again for every bit.
            strength = greatest(usual, where(is_stronger, 0, to_weakest))
            message = times_sign(strength, signs ^ value)
            store(told, start + i, message)
            store(sums, columns[np.uint64(start + i)], value + message)


@numba.njit(cache=True, nogil=True)
def _unsolved(bounds: np.ndarray, columns: np.ndarray, sums: np.ndarray) -> int:
    """Return a bit for each lane in which a check fails, or a bit is still undecided."""
    worst, weakest = filled(0), filled(1)
    for check in range(len(bounds) - 1):
        signs = filled(0)
        for edge in range(bounds[check], bounds[check + 1]):
            signs = signs ^ load(sums, columns[np.uint64(edge)])
        worst = least(worst, signs)
    for bit in range(len(sums)):
        weakest = least(weakest, times_sign(load(sums, bit), load(sums, bit)))
    return less(worst, filled(0)) | less(weakest, filled(1))
