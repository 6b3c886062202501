"""Viterbi's algorithm for convolutional codes, on 32 blocks at once."""

import numba
import numpy as np

from ..block import Block
from ..layout import Layout
from ..mathematics.convolutional import Trellis
from ..mathematics.lanes import LANES, filled, least, less, load, rows_of_lanes, store
from ..streams import Bits, SoftBits
from ..streams.bits import layout_before_stage
from .quantized import quantize

_WRAP = 8
"""A tail-biting block is decoded with this many constraint lengths of itself on each side."""


class Viterbi(Block):
    """Decode a convolutional code to its likeliest message, from soft bits.

    This is the algorithm of Viterbi, "Error bounds for convolutional codes and an asymptotically
    optimum decoding algorithm". For a tail-biting code the search wraps around the block, which
    nearly always finds the likeliest message. The output is hard: `bcjr` gives probabilities. A
    block fails only if fewer bits arrived than its message holds.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_before_stage(inputs["bits"], "convolutional_code")

    def process(self, bits: SoftBits) -> Bits:
        stage = bits.stages[-1]
        messages = likeliest_messages(stage.code, bits.llrs, stage.k)
        return Bits(**bits.undone(bits.fewer_than(stage.k)), bits=messages)


def greatest_input(code: Trellis) -> int:
    """Return the limit Q on the quantized input that keeps every path's cost within int16.

    Any state leads to any other in K - 1 steps, so costs differ by at most 2 (K - 1) n Q. At the
    start, the states other than 0 cost that much more again.
    """
    return np.iinfo(np.int16).max // (4 * (code.memory + 1) * len(code.generators))


def likeliest_messages(code: Trellis, llrs: np.ndarray, k: int) -> np.ndarray:
    """Return the messages, (blocks, k), given the ratios of the bits sent, (blocks, n).

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channel_decoders.viterbi import likeliest_messages
        >>> from fadeline.blocks.mathematics.convolutional import Trellis
        >>> received = np.float32([[0, 1, 1, 0, 0, 0, 1, 0, 1, 1]])  # 11 10 00 10 11 with one error
        >>> likeliest_messages(Trellis((0b111, 0b101)), llrs=1 - 2 * received, k=3).tolist()
        [[1, 0, 1]]
    """
    llrs, limit, states = code.unpunctured(llrs, k), greatest_input(code), 1 << code.memory
    n, steps = len(code.generators), code.steps(k)
    lead = _WRAP * (code.memory + 1) if code.tail_biting else 0
    order = np.arange(-lead, steps + lead) % steps
    start = np.full(states, 0 if code.tail_biting else 2 * code.memory * n * limit + 1)
    start[0] = 0
    patterns, labels = code.branches
    messages = np.empty((len(llrs), k), np.uint8)
    scratch = [rows_of_lanes(count) for count in (n * steps, len(patterns), states, states)]
    _decode(llrs, limit, order, lead, start, patterns, labels, *scratch, messages)
    return messages


@numba.njit(cache=True, nogil=True)
def _decode(
    llrs: np.ndarray,
    limit: int,
    order: np.ndarray,
    lead: int,
    start: np.ndarray,
    patterns: np.ndarray,
    labels: np.ndarray,
    inputs: np.ndarray,
    branches: np.ndarray,
    costs: np.ndarray,
    new_costs: np.ndarray,
    messages: np.ndarray,
) -> None:
    n, half = patterns.shape[1], len(costs) // 2
    rows = np.zeros((LANES, llrs.shape[1]), np.int16)
    choices = np.empty((len(order), len(costs)), np.uint32)
    for first in range(0, len(llrs), LANES):
        quantize(llrs[first : first + LANES], limit / 8, limit, rows, inputs)
        for state in range(len(costs)):
            store(costs, state, filled(start[state]))
        for t in range(len(order)):
            # Each branch costs the ratios of its ones. Taking state 0's cost off keeps all small.
            for pattern in range(len(patterns)):
                cost = filled(0) - load(costs, 0)
                for j in range(n):
                    if patterns[pattern, j]:
                        cost = cost + load(inputs, n * order[t] + j)
                store(branches, pattern, cost)
            chosen = choices[t]
            for j in range(half):
                even, odd = load(costs, 2 * j), load(costs, 2 * j + 1)
                for reached in (np.uint64(j), np.uint64(j + half)):
                    a = even + load(branches, labels[np.uint64(2) * reached])
                    b = odd + load(branches, labels[np.uint64(2) * reached + np.uint64(1)])
                    store(new_costs, reached, least(a, b))
                    chosen[reached] = less(b, a)
            costs, new_costs = new_costs, costs
        _trace_back(choices, lead, messages[first : first + LANES])


@numba.njit(cache=True, nogil=True)
def _trace_back(choices: np.ndarray, lead: int, messages: np.ndarray) -> None:
    """Follow each lane's choices back from state 0, whose highest bit is each step's input."""
    count = choices.shape[1]
    states = np.zeros((len(choices) + 1, LANES), np.uint16)
    for t in range(len(choices) - 1, -1, -1):
        chosen, before, after = choices[t], states[t], states[t + 1]
        for lane in range(LANES):
            state = after[lane]
            before[lane] = (state << 1 | chosen[state] >> lane & 1) & (count - 1)
    own = states[lead + 1 :]
    for lane in range(len(messages)):
        for t in range(messages.shape[1]):
            messages[lane, t] = 2 * own[t, lane] >= count
