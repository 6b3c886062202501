"""The codewords nearest to what was received, and the λ of Bernard and Alwan.

For BPSK with known gains, the squared distance to a codeword x is a constant less twice the
correlation Σ gain · value · x. So the nearest codewords are those that correlate best.
"""

from typing import NamedTuple

import numba
import numpy as np

from ..codes.binary import codebook, encode
from ..errors import BadInput
from ..layout import Layout
from ..streams import Received

MAX_ENUMERATED_BITS = 16
SCORES_AT_ONCE = 2**16


class Nearest(NamedTuple):
    """Both are (ranks, frames), the nearest first. A rank with no codeword correlates at -inf."""

    indices: np.ndarray
    correlations: np.ndarray

    @classmethod
    def empty(cls, ranks: int, frames: int) -> "Nearest":
        """Before any codeword is tried."""
        return cls(np.zeros((ranks, frames), np.int64), np.full((ranks, frames), -np.inf, "f4"))


def require_enumerable(received: Layout) -> None:
    """Refuse a code with too many words to try them all."""
    if (k := received.get("k", 0)) > MAX_ENUMERATED_BITS:
        other = " or rs_decoder" * (received.get("symbol_bits", 1) > 1)
        raise BadInput(
            f"this decoder tries all 2^k codewords, so k can be at most {MAX_ENUMERATED_BITS}, "
            f"not {k}. Use osd_decoder{other}."
        )


def enumerate_nearest(evidence: np.ndarray, received: Received, ranks: int) -> Nearest:
    """Try every codeword that can be sent. `evidence` is gain · value, (frames, n)."""
    require_enumerable(received.layout())
    symbols = np.subtract(1, 2 * codebook(received.code.generator)[: received.size], dtype="f4")
    nearest = Nearest.empty(ranks, len(evidence))
    step = max(32, SCORES_AT_ONCE // len(symbols))
    for start in range(0, len(evidence), step):
        rank_rows(symbols @ evidence[start : start + step].T, start, *nearest)
    return nearest


@numba.njit(cache=True, nogil=True)
def rank_rows(scores: np.ndarray, start: int, rows: np.ndarray, best: np.ndarray) -> None:
    """Write the best rows of `scores` (rows, frames), which it uses up, from frame `start` on.

    Each row sinks through the ranks as in an insertion sort, for all frames at once.
    """
    frames = scores.shape[1]
    sinking, held = np.empty(frames, np.int32), np.zeros((len(best), frames), np.int32)
    for row in range(len(scores)):
        score = scores[row]
        for t in range(frames):
            sinking[t] = row
        for rank in range(min(len(best), row + 1)):
            top, holder = best[rank, start : start + frames], held[rank]
            for t in range(frames):
                a, b, i, j = score[t], top[t], sinking[t], holder[t]
                top[t], score[t] = (a, b) if a > b else (b, a)
                holder[t], sinking[t] = (i, j) if a > b else (j, i)
    for rank in range(len(best)):
        for t in range(frames):
            rows[rank, start + t] = held[rank, t]


def reliability(nearest: Nearest, received: Received, faded: bool) -> np.ndarray:
    """Eq. 3: λ = (d_E2² - d_E1²) / D², clipped to 1.

    D is the distance between the two nearest codewords, as the channel faded them or as sent.
    """
    apart = encode(nearest.indices[0] ^ nearest.indices[1], received.code.generator)
    energies = apart.astype(np.float32)
    if faded:
        energies *= received.gains
        energies *= received.gains
    d_squared = energies @ np.full(received.code.n, 4, np.float32)
    with np.errstate(all="ignore"):
        margin = 2 * (nearest.correlations[0] - nearest.correlations[1]) / d_squared
    # 0 / 0, where no bit that tells the two apart arrived, is a tie.
    return np.fmax(margin, 0).clip(max=1)
