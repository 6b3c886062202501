"""Low-density parity-check codes: an encoder for any check matrix, and a construction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

MAX_LENGTH = 16_200
"""The encoder is found by Gaussian elimination, whose time grows with the cube of this."""
_COLUMN_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class ParityChecks:
    """A code in which check c adds up the bits columns[bounds[c] : bounds[c + 1]] to zero.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.ldpc import ParityChecks
        >>> code = ParityChecks.of([[0, 2], [0, 1, 3]], n=4)  # x2 = x0, and x3 = x0 + x1
        >>> code.encode(np.uint8([[1, 0], [1, 1]])).tolist()
        [[1, 0, 1, 1], [1, 1, 1, 0]]
    """

    bounds: np.ndarray
    columns: np.ndarray
    message_places: np.ndarray
    """The places of a codeword that hold the message."""
    parity_places: np.ndarray
    parity: np.ndarray
    """The parity bits that each message bit flips, packed: (k, words) uint64."""

    @classmethod
    def of(cls, checks: Sequence[Sequence[int]], n: int) -> Self:
        """Find the encoder. Parity takes the last places that it can. Checks may be redundant."""
        bounds, columns = np.cumsum([0, *map(len, checks)]), np.concatenate(checks)
        matrix = np.zeros((len(checks), n), bool)
        matrix[np.arange(len(checks)).repeat(np.diff(bounds)), columns] = True
        rows, unused, pivots = _packed(matrix), np.ones(len(checks), bool), {}
        for column in reversed(range(n)):
            has_bit = rows.view(np.uint8)[:, column // 8] >> column % 8 & 1 > 0
            if len(free := np.flatnonzero(has_bit & unused)):
                pivots[column] = pivot = free[0]
                has_bit[pivot] = unused[pivot] = False
                rows[has_bit] ^= rows[pivot]
        parity_places = np.array(list(pivots), np.int64)
        message_places = np.setdiff1d(np.arange(n), parity_places)
        reduced = np.unpackbits(rows[list(pivots.values())].view("u1"), axis=1, bitorder="little")
        parity = _packed(reduced[:, message_places].T)
        return cls(bounds, columns.astype(np.uint32), message_places, parity_places, parity)

    @property
    def k(self) -> int:
        """The bits in a message."""
        return len(self.message_places)

    @property
    def n(self) -> int:
        """The bits in a codeword."""
        return self.k + len(self.parity_places)

    def sent(self, k: int) -> np.ndarray:
        """Return the places that are sent when the code is shortened to messages of k bits."""
        return np.setdiff1d(np.arange(self.n), self.message_places[k:])

    def encode(self, messages: np.ndarray) -> np.ndarray:
        """Return the codewords of messages, (blocks, k), which may be shorter than the code's."""
        k, sums = messages.shape[1], _sums(np.array(messages, np.uint8), self.parity)
        parity = np.unpackbits(sums.view("u1"), axis=1, count=self.n - self.k, bitorder="little")
        order = np.argsort(np.append(self.message_places[:k], self.parity_places))
        return np.hstack([messages, parity]).take(order, axis=1)


def regular_checks(n: int, count: int) -> list[list[int]]:
    """Return checks in which each bit takes part three times, as in Gallager's codes.

    Each bit joins the least used checks that close no cycle of four, where there are such.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.ldpc import regular_checks
        >>> checks = regular_checks(n=8, count=6)
        >>> np.bincount(np.concatenate(checks)).tolist()  # the number of checks on each bit
        [3, 3, 3, 3, 3, 3, 3, 3]
    """
    rng, checks = np.random.default_rng(0), [list[int]() for _ in range(count)]
    sizes, neighbours = np.zeros(count), [set[int]() for _ in range(count)]
    for bit in range(n):
        cost, chosen = sizes + rng.random(count), list[int]()
        for _ in range(min(_COLUMN_WEIGHT, count)):
            chosen.append(check := int(cost.argmin()))
            cost[list(neighbours[check])] += n
            cost[check] = np.inf
        for check in chosen:
            checks[check].append(bit)
            neighbours[check].update(chosen)
        sizes[chosen] += 1
    return checks


def _packed(bits: np.ndarray) -> np.ndarray:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.uint64)


@numba.njit(cache=True, nogil=True)
def _sums(messages: np.ndarray, parity: np.ndarray) -> np.ndarray:
    sums, columns = np.empty((len(messages), parity.shape[1]), np.uint64), parity.T.copy()
    for block in range(len(messages)):
        for word in range(len(columns)):
            total = np.uint64(0)
            for i in range(messages.shape[1]):
                total ^= columns[word, i] if messages[block, i] else np.uint64(0)
            sums[block, word] = total
    return sums
