"""Log-likelihood ratios as small integers, with a block in each lane of a vector."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def quantize(llrs: np.ndarray, mean: float, limit: int, rows: np.ndarray, out: np.ndarray) -> None:
    """Write up to 32 blocks, (blocks, n), into the lanes of `out`, (n, 32). `rows` is scratch.

    Viterbi's and min-sum decisions do not depend on the scale. So each block is scaled to that mean
    size and cut at the limit, whatever the SNR and whatever the other blocks hold.
    """
    n, top = llrs.shape[1], np.float32(limit)
    for lane in range(len(llrs)):
        total = np.float32(0)
        for i in range(n):
            total += abs(llrs[lane, i])
        scale = np.float32(mean * n) / max(total, np.float32(1e-25))
        for i in range(n):
            rows[lane, i] = np.int32(np.rint(min(max(llrs[lane, i] * scale, -top), top)))
    # Five perfect shuffles of 2⁵ rows transpose them, and a shuffle vectorizes.
    source, target = rows.reshape(-1), out.reshape(-1)
    for _ in range(5):
        low, high = source[: len(source) // 2], source[len(source) // 2 :]
        for i in range(len(low)):
            target[2 * i], target[2 * i + 1] = low[i], high[i]
        source, target = target, source
