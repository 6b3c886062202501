"""Line spectral frequencies: the angles of the zeros of P and Q = A(z) ± A(1/z) / z^(p+1).

LSFs are (frames, order) arrays in radians, and belong to P and Q in turn, starting with P.
Predictors are (order + 1, frames) arrays of 1, a1 ... ap, as in `frontend.lpc`.
"""

import numba
import numpy as np

LEAST_GAP = 1e-4
"""The least distance between ordered LSFs, and from 0 and π, in radians: 0.13 Hz at 8 kHz."""


_NEWTON_STEPS = 200  # about six are needed, unless zeros nearly coincide


def ordered(lsf: np.ndarray) -> np.ndarray:
    """Return a copy that describes a stable filter: sorted, in (0, π), and `LEAST_GAP` apart.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.lsf import ordered
        >>> ordered(np.array([[2.0, 1.0, 1.0]])).round(4).tolist()
        [[1.0, 1.0001, 2.0]]
    """
    lsf = np.array(lsf, np.result_type(lsf, np.float32), order="C")
    put_in_order(lsf)
    return lsf


@numba.njit(cache=True, nogil=True)
def put_in_order(lsf: np.ndarray) -> None:
    """Order LSFs in place as `ordered` does, for use in other kernels."""
    frames, order = lsf.shape
    for f in range(frames):
        for i in range(1, order):
            while i and lsf[f, i] < lsf[f, i - 1]:
                lsf[f, i], lsf[f, i - 1] = lsf[f, i - 1], lsf[f, i]
                i -= 1
        below = 0.0
        for i in range(order):
            below = min(max(lsf[f, i], below + LEAST_GAP), np.pi - (order - i) * LEAST_GAP)
            lsf[f, i] = below


def lsf_from_lpc(a: np.ndarray) -> np.ndarray:
    """Return the LSFs of minimum-phase predictors.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.lsf import lsf_from_lpc
        >>> lsf = lsf_from_lpc(np.array([[1], [-0.5]]))  # P = 1 - 1/z + 1/z² has a zero at π / 3
        >>> (lsf / np.pi).round(3).tolist()
        [[0.333]]
    """
    order = len(a) - 1
    padded = np.vstack([a, np.zeros(a.shape[1])])
    p, q = padded + padded[::-1], padded - padded[::-1]
    # Divide out the zeros at z = ±1. Both quotients are symmetric, so half of each is enough.
    for n in range(1, (order + 1) // 2 + 1):
        if order % 2 == 0:
            p[n] -= p[n - 1]
            q[n] += q[n - 1]
        elif n > 1:
            q[n] += q[n - 2]
    return ordered(np.arccos(_zeros(np.stack([p, q]), order)))


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _zeros(halves: np.ndarray, order: int) -> np.ndarray:
    """Return the zeros of P and Q as Chebyshev series in x = cos ω, from the largest down.

    With the zeros already found divided out (Maehly), Newton's method descends from the other
    series' last zero straight to the next. No grid is searched, so close zeros cannot be missed.
    """
    frames = halves.shape[2]
    zeros = np.empty((frames, order))
    for f in range(frames):
        x = 1.0
        for i in range(order):
            side = i % 2
            degree = (order + 1 - side) // 2
            for _ in range(_NEWTON_STEPS):
                b1 = b2 = d1 = d2 = 0.0  # Clenshaw's recurrence, and its derivative
                for n in range(degree):
                    d1, d2 = 2 * x * d1 + (2 * b1 - d2), d1
                    b1, b2 = 2 * x * b1 + (halves[side, n, f] - b2), b1
                value, slope = x * b1 - b2 + halves[side, degree, f] / 2, b1 + x * d1 - d2
                for j in range(side, i, 2):
                    # Only value / slope matters, so the quotient rule needs no denominator.
                    away = x - zeros[f, j]
                    value, slope = value * away, slope * away - value
                step = value / slope
                if step > 0:
                    x = max(x - step, -1.0)
                if not step > 1e-8:
                    break
            zeros[f, i] = x
    return zeros


def lpc_from_lsf(lsf: np.ndarray) -> np.ndarray:
    """Return the predictors of ordered LSFs.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.lsf import lpc_from_lsf
        >>> lpc_from_lsf(np.array([[np.pi / 3]])).round(3).tolist()  # at order 1, a1 = -cos ω
        [[1.0], [-0.5]]
    """
    frames, order = lsf.shape
    pq = np.zeros((2, order + 2, frames))
    pq[:, 0] = 1
    if order % 2:
        pq[1, 2] = -1
    else:
        pq[0, 1], pq[1, 1] = 1, -1
    for i, twice_cosine in enumerate(2 * np.cos(lsf.T, dtype=np.float64)):
        factor = pq[i % 2]
        before = factor.copy()
        factor[1:] -= twice_cosine * before[:-1]
        factor[2:] += before[:-2]
    return pq.mean(axis=0)[:-1]
