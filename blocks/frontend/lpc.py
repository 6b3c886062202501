"""All-pole models, error / |A(z)|² with A(z) = 1 + a1/z + ... + ap/z^p.

Frames lie along the last axis, so that each step of a recursion serves all of them at once.
"""

import numpy as np

_LEAST_ERROR = 1e-12  # as a share of r(0); below it the recursion is fitting rounding errors


def levinson(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn autocorrelations (p + 1, frames) into 1, a1 ... ap and prediction errors (frames,).

    This is the Levinson-Durbin recursion, as given in Makhoul, "Linear prediction: A tutorial
    review". A frame's recursion stops before a step that would leave no error, so A(z) is always
    minimum phase, and is 1 for silence.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.lpc import levinson
        >>> a, error = levinson(np.array([[1], [0.5], [0.25]]))  # r(n) = ρⁿ, with ρ = 0.5
        >>> a.ravel().tolist(), error.tolist()  # A(z) = 1 - ρ/z, and the error is 1 - ρ²
        ([1.0, -0.5, 0.0], [0.75])
    """
    r = np.asarray(r, np.float64)
    a = np.zeros(r.shape)
    a[0] = 1
    error, least = r[0].copy(), _LEAST_ERROR * r[0]
    going = error > 0
    for m in range(1, len(r)):
        k = -np.einsum("if,if->f", a[:m], r[m:0:-1]) / np.where(going, error, 1)
        going &= error * (1 - k * k) > least
        k *= going
        a[1 : m + 1] += k * a[m - 1 :: -1]
        error *= 1 - k * k
    return a, error


def lpc_cepstra(a: np.ndarray, count: int) -> np.ndarray:
    """Return the cepstrum c1 ... c_count of 1 / A(z), from 1, a1 ... ap. `count` may exceed p.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.lpc import lpc_cepstra
        >>> lpc_cepstra(np.array([[1], [-0.6]]), count=3).ravel().round(3).tolist()  # 0.6ⁿ / n
        [0.6, 0.18, 0.072]
    """
    order = len(a) - 1
    nc = np.zeros((count + 1, a.shape[1]), a.dtype)  # n times c(n)
    for n in range(1, count + 1):
        m = min(n - 1, order)
        nc[n] = -np.einsum("if,if->f", a[1 : m + 1], nc[n - 1 : n - 1 - m : -1])
        if n <= order:
            nc[n] -= n * a[n]
    return nc[1:] / np.arange(1, count + 1, dtype=a.dtype)[:, None]
