"""Feedforward convolutional codes of rate 1/n, terminated or tail-biting, and punctured.

A generator's highest bit taps the newest input, as in the usual octal notation. The register is the
input followed by the state, so the next state is the register without its lowest bit.
"""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from ..errors import BadInput

MAX_CONSTRAINT_LENGTH = 9


@dataclass(frozen=True)
class Trellis:
    """A convolutional code.

    Its tables have a row for each value of the register, so twice as many rows as there are states.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.convolutional import Trellis
        >>> code = Trellis((0b111, 0b101))
        >>> code.encode(np.uint8([[1]])).reshape(-1, 2).T.tolist()  # an impulse gives the taps
        [[1, 1, 1], [1, 0, 1]]
        >>> Trellis((0b110, 0b101)).is_catastrophic()  # 1 + D divides 1 + D²
        True
    """

    generators: tuple[int, ...]
    tail_biting: bool = False
    puncturing: tuple[tuple[int, ...], ...] = ()
    """For each generator, a 1 at each step of the period at which its output is sent."""

    @property
    def memory(self) -> int:
        """The bits in a state, K - 1."""
        return max(self.generators).bit_length() - 1

    @cached_property
    def outputs(self) -> np.ndarray:
        """The output bits, (registers, generators) uint8."""
        registers = np.arange(2 << self.memory)[:, None]
        return np.bitwise_count(registers & np.array(self.generators)) & 1

    @cached_property
    def branches(self) -> tuple[np.ndarray, np.ndarray]:
        """The different rows of `outputs`, and the place among those of each register's."""
        patterns, labels = np.unique(self.outputs, axis=0, return_inverse=True)
        return patterns, labels.ravel().astype(np.uint32)

    def steps(self, k: int) -> int:
        """Return the steps that a message of k bits takes, with any tail."""
        return k if self.tail_biting else k + self.memory

    def sent(self, steps: int) -> np.ndarray:
        """Return a flag for each output that is not punctured, (steps, generators)."""
        period = np.array(self.puncturing or [[1]] * len(self.generators), bool).T
        return period[np.arange(steps) % len(period)]

    def length(self, k: int) -> int:
        """Return the bits in the codeword of k bits, or raise BadInput if there is none."""
        period = len(self.puncturing[0]) if self.puncturing else 1
        if self.tail_biting and (k <= self.memory or k % period):
            raise BadInput(
                f"a tail-biting block must have more than {self.memory} bits, and a multiple of "
                f"the puncturing's period, {period}, but has {k}. Change it, or use a tail."
            )
        return int(self.sent(self.steps(k)).sum())

    def is_catastrophic(self) -> bool:
        """Tell whether some input with endless ones gives an output with none."""
        period, states = len(self.puncturing[0]) if self.puncturing else 1, 1 << self.memory
        silent = ~(self.outputs & self.sent(period)[:, None]).any(axis=2)
        silent[:, 0] = False
        # Keep the states that a silent path of any length can leave. State 0 may wait in silence.
        alive = np.ones((period, states), bool)
        following = np.arange(2 * states) >> 1
        while True:
            leads_on = silent & np.roll(alive, -1, axis=0)[:, following]
            left = leads_on[:, :states] | leads_on[:, states:]
            left[:, 0] = left[:, 0].any()
            if (left == alive).all():
                return bool(alive.any())
            alive = left

    def encode(self, messages: np.ndarray) -> np.ndarray:
        """Return the codewords, (blocks, n), of messages, (blocks, k)."""
        (blocks, k), memory = messages.shape, self.memory
        before = messages[:, k - memory :] if self.tail_biting else np.zeros((blocks, memory), "u1")
        inputs = np.hstack([before, messages, np.zeros((blocks, self.steps(k) - k), "u1")])
        words = _encode(inputs, self.generators, memory)
        return words[:, self.sent(self.steps(k)).ravel()] if self.puncturing else words

    def unpunctured(self, llrs: np.ndarray, k: int) -> np.ndarray:
        """Return the ratios of all outputs, with 0 for those that were not sent."""
        if not self.puncturing:
            return llrs
        sent = self.sent(self.steps(k)).ravel()
        whole = np.zeros((len(llrs), len(sent)), np.float32)
        whole[:, sent] = llrs
        return whole


@numba.njit(cache=True, nogil=True)
def _encode(inputs: np.ndarray, generators: tuple[int, ...], memory: int) -> np.ndarray:
    """Convolve each row, which starts with the encoder's first state, with each generator."""
    steps, n = inputs.shape[1] - memory, len(generators)
    words, sums = np.empty((len(inputs), steps * n), np.uint8), np.empty((n, steps), np.uint8)
    for block in range(len(inputs)):
        sums[:] = 0
        for j in range(n):
            for tap in range(memory + 1):
                if generators[j] >> tap & 1:
                    delayed, total = inputs[block, tap:], sums[j]
                    for t in range(steps):
                        total[t] ^= delayed[t]
        word = words[block]
        for t in range(steps):
            for j in range(len(generators)):
                word[len(generators) * t + j] = sums[j, t]
    return words
