"""The best binary linear code of a size, by local search."""

from functools import cache

import numpy as np

from ..clock import untimed
from ..errors import BadInput
from .binary_codes import require_length, systematic, to_bits

MAX_K, MAX_N = 10, 32
_RESTARTS = 60


@cache
@untimed()
def best_generator(n: int, k: int) -> np.ndarray:
    """Return a systematic generator with the greatest distance found, and fewest words at it.

    Example:

        >>> from fadeline.blocks.mathematics.code_search import best_generator
        >>> best_generator(n=3, k=2).tolist()  # only a parity check has the distance 2
        [[1, 0, 1], [0, 1, 1]]
    """
    require_length(n, k)
    if k > MAX_K or n > MAX_N:
        raise BadInput(
            f"codes are searched for up to k = {MAX_K} and n = {MAX_N}, not ({n},{k}). "
            "Give a name or a generator, or use rs_code."
        )
    numbers = np.arange(1, 2**k)
    # ones[c, u]: the bit that column c gives to the word of index u; neither is zero.
    ones = (np.bitwise_count(numbers[:, None] & numbers) & 1).astype(float)
    rng = np.random.default_rng(0)
    starts = (rng.integers(len(numbers), size=n - k) for _ in range(_RESTARTS))
    _, columns = min(_descend(start, np.bitwise_count(numbers), ones) for start in starts)
    return systematic(to_bits(numbers[columns], k).T)


def _descend(columns: np.ndarray, own: np.ndarray, ones: np.ndarray) -> tuple[list, list]:
    """Swap one parity column at a time for the best, until no swap helps.

    Return the code's weight spectrum and its parity columns.
    """
    weights = own + ones[columns].sum(axis=0)
    improved = True
    while improved:
        improved = False
        for place in range(len(columns)):
            weights -= ones[columns[place]]
            # A word counts 16 times as much as one of the next weight; powers of two add exactly.
            gain = ones @ 16.0 ** (6 - (weights - weights.min()).clip(max=6))
            if gain.max() > gain[columns[place]]:
                columns[place], improved = gain.argmax(), True
            weights += ones[columns[place]]
    return np.bincount(weights.astype(int), minlength=MAX_N + 1).tolist(), columns.tolist()
