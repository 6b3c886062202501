"""The probabilities of a convolutional code's message, bit by bit and index by index.

The method is that of Bahl, Cocke, Jelinek and Raviv, "Optimal decoding of linear codes for
minimizing symbol error rate", whose α, β and γ keep their names here.
"""

import numba
import numpy as np

from ..block import Block
from ..layout import Layout
from ..mathematics.convolutional import Trellis
from ..streams import SoftBits
from ..streams.bits import layout_before_stage

_FLOOR = 1e-100
"""The least α, β and γ, whose product is still a number."""
_NEGLIGIBLE = 1e-15
_WRAP = 16
"""α and β of a tail-biting block settle over this many constraint lengths, going round it."""


class Bcjr(Block):
    """Decode a convolutional code to the probability of each bit of its message.

    This is the algorithm of Bahl, Cocke, Jelinek and Raviv, "Optimal decoding of linear codes for
    minimizing symbol error rate". It is exact for a code with a tail. For a tail-biting code the
    recursions wrap around the block, which is nearly exact unless the block is short.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_before_stage(inputs["bits"], "convolutional_code")

    def process(self, bits: SoftBits) -> SoftBits:
        code, k = bits.stages[-1].code, bits.stages[-1].k
        evidence = code.unpunctured(bits.llrs, k)
        llrs = _bit_ratios(evidence, *_tables(code), k)
        return SoftBits(
            **bits.undone(bits.fewer_than(k)), llrs=llrs, trellis=code, evidence=evidence
        )


def likeliest_indices(bits: SoftBits, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's likeliest indices and their probabilities, (blocks, frames, most).

    A decoder's errors come in runs, so after `bcjr` an index's probability is not the product of
    its bits'. It is then found on the trellis. Independent bits are a trellis with one state.
    """
    code, evidence = bits.trellis, bits.evidence
    if code is None or evidence is None:
        code, evidence = Trellis((1,)), bits.llrs
    return _index_lists(evidence, *_tables(code), bits.content.frames, bits.content.k, most)


def _tables(code: Trellis) -> tuple[np.ndarray, np.ndarray, int]:
    return *code.branches, _WRAP * (code.memory + 1) if code.tail_biting else 0


@numba.njit(cache=True, nogil=True)
def _recursions(
    llrs: np.ndarray, patterns: np.ndarray, labels: np.ndarray, lead: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return α and β, (steps + 1, states), and γ, (steps, patterns), of one block."""
    n, states = patterns.shape[1], len(labels) // 2
    steps = len(llrs) // n
    gamma = np.zeros((steps, len(patterns)))
    for t in range(steps):
        for pattern in range(len(patterns)):
            for j in range(n):
                gamma[t, pattern] -= patterns[pattern, j] * np.float64(llrs[n * t + j])
        top = gamma[t].max()
        for pattern in range(len(patterns)):
            gamma[t, pattern] = np.exp(gamma[t, pattern] - top) + _FLOOR
    alpha, beta = np.ones((steps + 1, states)), np.ones((steps + 1, states))
    if not lead:
        alpha[0, 1:], beta[steps, 1:] = _FLOOR, _FLOOR
    for turn in range(-lead, steps):
        t = turn % steps
        back = steps - 1 - t
        if lead and t == 0:
            alpha[0], beta[steps] = alpha[steps], beta[0]
        for state in range(states):
            a, b = 2 * state, 2 * state + 1
            alpha[t + 1, state] = alpha[t, a & states - 1] * gamma[t, labels[a]]
            alpha[t + 1, state] += alpha[t, b & states - 1] * gamma[t, labels[b]]
            a, b = state, state + states
            beta[back, state] = beta[back + 1, a >> 1] * gamma[back, labels[a]]
            beta[back, state] += beta[back + 1, b >> 1] * gamma[back, labels[b]]
        _normalize(alpha[t + 1])
        _normalize(beta[back])
    return alpha, beta, gamma


@numba.njit(cache=True, nogil=True, fastmath=True)
def _normalize(values: np.ndarray) -> None:
    scale = 1 / values.sum()
    for i in range(len(values)):
        values[i] = max(values[i] * scale, _FLOOR)


@numba.njit(cache=True, nogil=True)
def _branches(
    gamma: np.ndarray, beta: np.ndarray, labels: np.ndarray, own: np.ndarray, onward: np.ndarray
) -> None:
    """Write each branch's γ, and its γ times the β that follows. Both are (input bit, state)."""
    states = len(beta)
    for bit in range(2):
        for state in range(states):
            register = bit * states + state
            own[bit, state] = gamma[labels[register]]
            onward[bit, state] = own[bit, state] * beta[register >> 1]


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _weight(alpha: np.ndarray, onward: np.ndarray) -> float:
    """Return the weight of all paths that take one of these branches."""
    weight = _FLOOR**3
    for state in range(len(alpha)):
        weight += alpha[state] * onward[state]
    return weight


@numba.njit(cache=True, nogil=True, fastmath=True)
def _extend(alpha: np.ndarray, bit: int, gamma: np.ndarray, out: np.ndarray) -> None:
    """Write α after a step with this input bit, which leads into one half of the states."""
    half = len(alpha) // 2
    out[:] = _FLOOR**3
    reached = out[bit * half :]
    for state in range(half):
        a, b = 2 * state, 2 * state + 1
        reached[state] = alpha[a] * gamma[a] + alpha[b] * gamma[b]
    _normalize(out)


@numba.njit(cache=True, nogil=True)
def _bit_ratios(
    llrs: np.ndarray, patterns: np.ndarray, labels: np.ndarray, lead: int, k: int
) -> np.ndarray:
    ratios, states = np.empty((len(llrs), k), np.float32), len(labels) // 2
    branch, onward = np.empty((2, states)), np.empty((2, states))
    for block in range(len(llrs)):
        alpha, beta, gamma = _recursions(llrs[block], patterns, labels, lead)
        for t in range(k):
            _branches(gamma[t], beta[t + 1], labels, branch, onward)
            ratios[block, t] = np.log(_weight(alpha[t], onward[0]) / _weight(alpha[t], onward[1]))
    return ratios


@numba.njit(cache=True, nogil=True)
def _index_lists(
    llrs: np.ndarray,
    patterns: np.ndarray,
    labels: np.ndarray,
    lead: int,
    frames: int,
    k: int,
    most: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Grow each index bit by bit, and keep the likeliest beginnings, each with its own α."""
    indices = np.zeros((len(llrs), frames, most), np.int64)
    probabilities = np.zeros((len(llrs), frames, most))
    states = len(labels) // 2
    kept, grown = np.empty((most, states)), np.empty((most, states))
    branch, onward, chances = np.empty((2, states)), np.empty((2, states)), np.empty(2 * most)
    for block in range(len(llrs)):
        alpha, beta, gamma = _recursions(llrs[block], patterns, labels, lead)
        for frame in range(frames):
            own, p, count = indices[block, frame], probabilities[block, frame], 1
            kept[0], p[0] = alpha[frame * k], 1
            for t in range(frame * k, (frame + 1) * k):
                _branches(gamma[t], beta[t + 1], labels, branch, onward)
                for i in range(count):
                    zero, one = _weight(kept[i], onward[0]), _weight(kept[i], onward[1])
                    chances[2 * i] = p[i] * (zero / (zero + one))
                    chances[2 * i + 1] = p[i] * (one / (zero + one))
                ranked, before = np.argsort(-chances[: 2 * count], kind="mergesort"), own.copy()
                p[:], count = 0, 0
                for i in ranked[:most]:
                    if chances[i] > _NEGLIGIBLE * chances[ranked[0]]:
                        own[count], p[count] = 2 * before[i // 2] + i % 2, chances[i]
                        _extend(kept[i // 2], i % 2, branch[i % 2], grown[count])
                        count += 1
                kept, grown = grown, kept
    return indices, probabilities
