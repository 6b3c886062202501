"""The codewords nearest to what was received, and the λ of Bernard and Alwan.

For BPSK with known gains, the squared distance to a codeword x is a constant less twice the
correlation Σ gain · value · x. So the nearest codewords are those that correlate best.
"""

from typing import NamedTuple

import numba
import numpy as np

from ..errors import BadInput
from ..layout import Layout
from ..mathematics.binary_codes import codebook, encode
from ..mathematics.lanes import LANES
from ..streams import Received

MAX_ENUMERATED_BITS = 16
SCORES_AT_ONCE = 20_000


class Nearest(NamedTuple):
    """The indices of the nearest codewords, and their correlations with what was received.

    Both are (ranks, frames), the nearest first. A rank with no codeword correlates at -inf.
    """

    indices: np.ndarray
    correlations: np.ndarray

    @classmethod
    def empty(cls, ranks: int, frames: int) -> "Nearest":
        """Return uninitialized arrays for `rank_rows` to fill."""
        return cls(np.empty((ranks, frames), np.int64), np.empty((ranks, frames), np.float32))


def require_enumerable(received: Layout) -> None:
    """Refuse a code with too many words to try them all."""
    if (k := received.get("k", 0)) > MAX_ENUMERATED_BITS:
        other = " or rs_decoder" if received.get("symbol_bits", 1) > 1 else ""
        raise BadInput(
            f"this decoder tries all 2^k codewords, so k can be at most {MAX_ENUMERATED_BITS}, "
            f"not {k}. Use osd_decoder{other}."
        )


def enumerate_nearest(evidence: np.ndarray, received: Received, ranks: int) -> Nearest:
    """Try every codeword that can be sent. `evidence` is gain · value, (frames, n)."""
    require_enumerable(received.layout())
    words = codebook(received.code.generator)[: received.size]
    symbols = np.subtract(1, 2 * words, dtype="f4", order="F")  # BLAS is quickest in this order.
    nearest = Nearest.empty(ranks, len(evidence))
    step = LANES * max(1, SCORES_AT_ONCE // len(symbols) // LANES)
    for start in range(0, len(evidence), step):
        rank_rows(symbols @ evidence[start : start + step].T, start, *nearest)
    return nearest


@numba.njit(cache=True, nogil=True)
def rank_rows(scores: np.ndarray, start: int, rows: np.ndarray, best: np.ndarray) -> None:
    """Write the best rows of `scores` (rows, frames) and their scores, from frame `start` on.

    Each rank takes the best of what is left, for all frames at once. `scores` is overwritten.
    """
    frames, last = scores.shape[1], len(scores) - 1
    top, held = np.empty(frames, np.float32), np.empty(frames, np.int32)
    for rank in range(len(best)):
        for t in range(frames):
            top[t], held[t] = -np.inf, 0
        for r in range(0, len(scores), 4):
            b, c, d = scores[min(r + 1, last)], scores[min(r + 2, last)], scores[min(r + 3, last)]
            _keep_greatest(top, held, np.int32(r), scores[r], b, c, d)
        for t in range(frames):
            rows[rank, start + t], best[rank, start + t] = held[t], top[t]
            scores[held[t], t] = -np.inf


@numba.njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _keep_greatest(
    top: np.ndarray,
    held: np.ndarray,
    row: np.int32,
    a: np.ndarray,
    b: np.ndarray,
    c: np.ndarray,
    d: np.ndarray,
) -> None:
    # Four rows at a time, since one alone compiles to masked stores, which are slow on AMD.
    for t in range(len(top)):
        z, j, i = top[t], held[t], np.int32
        z, j = max(z, a[t]), max(j, row if a[t] > z else i(0))
        z, j = max(z, b[t]), max(j, i(row + 1) if b[t] > z else i(0))
        z, j = max(z, c[t]), max(j, i(row + 2) if c[t] > z else i(0))
        top[t], held[t] = max(z, d[t]), max(j, i(row + 3) if d[t] > z else i(0))


def reliability(nearest: Nearest, received: Received, faded: bool) -> np.ndarray:
    """Return λ = (d_E2² - d_E1²) / D², clipped to 1: eq. 3 of Bernard and Alwan.

    D is the distance between the two nearest codewords, as the channel faded them or as sent.
    """
    apart = encode(nearest.indices[0] ^ nearest.indices[1], received.code.generator)
    gains = received.gains if faded else np.ones_like(received.gains)
    return _margins(nearest.correlations, apart, gains)


@numba.njit(cache=True, nogil=True)
def _margins(correlations: np.ndarray, apart: np.ndarray, gains: np.ndarray) -> np.ndarray:
    lambdas = np.empty(len(gains), np.float32)
    for t in range(len(gains)):
        d_squared = np.float32(1e-30)  # where no bit that tells the two apart arrived, a tie
        for j in range(gains.shape[1]):
            d_squared += np.float32(4 * apart[t, j]) * gains[t, j] * gains[t, j]
        difference = np.float32(2) * (correlations[0, t] - correlations[1, t])
        lambdas[t] = min(difference / d_squared, np.float32(1)) if difference > 0 else 0
    return lambdas
