"""The list decoder of Subramaniam et al., section 4.1, for any binary linear code."""

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics.binary_codes import from_bits
from ..streams import Candidates, Lists, Received, offsets_of
from ..streams.coded import MAX_BITS

_RIGHT_SIDE = 1 << MAX_BITS
"""The bit of an equation that holds its right-hand side: the sum of the index bits below it."""


class ErasureDecoder(Block):
    """List every index that agrees with the bits that were not erased.

    A frame with more than one such index is declared erased. A list has 2^e entries for e index
    bits that stay undetermined, so past `limit` a frame gets no list, and source decoders predict
    it.

    This is the channel decoder of section 4.1 of Subramaniam, Gardner and Rao, "Joint
    source-channel decoding of speech spectrum parameters over erasure channels using Gaussian
    mixture models".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Indices
        >>> from fadeline.blocks.channel_decoders import ErasureDecoder
        >>> from fadeline.blocks.codes import LinearCode
        >>> frames = dict(ids=("a",), offsets=np.array([0, 2]), period=0.02, quantizer=None)
        >>> sent = Indices(**frames, k=2, indices=np.array([2, 2]))
        >>> words = LinearCode(name="parity").process(sent)  # 101 and 101
        >>> received = words.lose(np.array([[1, 0, 0], [1, 1, 0]], bool))  # ?01 and ??1
        >>> lists = ErasureDecoder().process(received).lists
        >>> lists.sizes.tolist(), lists.indices.tolist()
        ([1, 2], [2, 1, 2])
    """

    limit: int = Field(
        12,
        ge=0,
        le=14,
        description="The greatest number of undetermined bits for which a list is made.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if inputs["received"].get("errors"):
            raise BadInput(
                "this decoder trusts every bit that arrives, but the channel makes errors. "
                "Use soft_decoder, osd_decoder, hard_decoder or rs_decoder."
            )
        return inputs["received"]

    def process(self, received: Received) -> Candidates:
        self.layout({"received": received.layout()})
        columns = from_bits(received.code.generator.T)
        solution, free, steps = _solve(columns, received.values, received.k, self.limit)
        sizes = np.where(free <= self.limit, 1 << free, 0)
        indices = _span(solution, steps, sizes, received.size)
        return Candidates(
            **received.heritage(),
            lists=Lists(offsets_of(sizes), indices, np.zeros(len(indices), np.float32)),
            erased=sizes != 1,
            reliability=(sizes == 1).astype(np.float32),
        )


@numba.njit(cache=True, nogil=True)
def _solve(
    columns: np.ndarray, values: np.ndarray, k: int, limit: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Solve for each index by Gauss-Jordan elimination, with one equation for each surviving bit.

    Return, for each frame, one solution, the number of free bits, and what flipping each changes.
    """
    solution, free = np.zeros(len(values), np.int64), np.zeros(len(values), np.int64)
    steps = np.zeros((len(values), limit), np.int64)
    equations, pivots = np.zeros(k, np.int64), np.zeros(k, np.int64)
    for t in range(len(values)):
        rank = fixed = 0
        for j in range(len(columns)):
            if values[t, j] == 0 or rank == k:
                continue
            given = new = columns[j] | (_RIGHT_SIDE if values[t, j] < 0 else 0)
            for i in range(rank):
                new ^= equations[i] if given & pivots[i] else 0
            if new & ~_RIGHT_SIDE:
                pivot = new & -new
                for i in range(rank):
                    equations[i] ^= new if equations[i] & pivot else 0
                equations[rank], pivots[rank] = new, pivot
                rank, fixed = rank + 1, fixed | pivot
        for i in range(rank):
            solution[t] |= pivots[i] if equations[i] & _RIGHT_SIDE else 0
        free[t], loose = k - rank, ~fixed
        for f in range(min(free[t], limit)):
            bit = step = loose & -loose
            for i in range(rank):
                step |= pivots[i] if equations[i] & bit else 0
            steps[t, f], loose = step, loose ^ bit
    return solution, free, steps


@numba.njit(cache=True, nogil=True)
def _span(solution: np.ndarray, steps: np.ndarray, sizes: np.ndarray, used: int) -> np.ndarray:
    """Return all solutions below `used`, frame after frame, and set `sizes` to the numbers kept."""
    indices, end = np.empty(sizes.sum(), np.int64), 0
    for t in range(len(sizes)):
        if sizes[t]:
            start, count, f = end, 1, 0
            indices[start] = solution[t]
            while count < sizes[t]:
                for i in range(start, start + count):
                    indices[i + count] = indices[i] ^ steps[t, f]
                count, f = 2 * count, f + 1
            for i in range(start, start + count):
                indices[end] = indices[i]
                end += indices[i] < used
            sizes[t] = end - start
    return indices[:end]
