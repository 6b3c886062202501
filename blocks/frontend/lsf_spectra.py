"""Log spectral distortion between the all-pole spectra 1 / |A|² that LSFs describe."""

import numba
import numpy as np

from .lsf import ordered

POINTS = 256
"""Frequencies at which spectra are compared: the middles of equal parts of the whole band."""

_COSINES = np.cos((np.arange(POINTS) + 0.5) * np.pi / POINTS)
_FRAMES_AT_ONCE = 256  # their spectra then fit the processor's cache
_WIDEST = 1e36  # a ratio of powers that float32 still holds


def flat(order: int) -> np.ndarray:
    """The LSFs of A(z) = 1."""
    return np.arange(1, order + 1) * np.pi / (order + 1)


def spectral_distortion(reference: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Each frame's root mean square difference of log spectra in dB, once its LSFs are ordered.

    `reference` is (frames, order). `test` is the same, or (frames, rivals, order) to compare
    several with each frame. The result has the shape of `test` less its last axis.
    """
    order = reference.shape[1]
    rivals = test.shape[1] if test.ndim == 3 else 1
    squares = np.empty((len(test), rivals))
    few = max(1, _FRAMES_AT_ONCE // rivals)
    buffer = np.empty((few, rivals, POINTS), np.float32)
    for first in range(0, len(test), few):
        rows = slice(first, first + few)
        ratios = buffer[: len(test[rows])]
        _power_ratios(_cosines(reference[rows]), _cosines(test[rows].reshape(-1, order)), ratios)
        np.log(ratios, out=ratios)
        squares[rows] = np.einsum("frw,frw->fr", ratios, ratios)
    return 10 / np.log(10) * np.sqrt(squares / POINTS).reshape(test.shape[:-1])


def _cosines(lsf: np.ndarray) -> np.ndarray:
    return np.cos(ordered(lsf.astype(np.float32))).astype(np.float64)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _power(zeros: np.ndarray, p: np.ndarray, q: np.ndarray, power: np.ndarray) -> None:
    """|A|² = (|P|² + |Q|²) / 4, up to a constant, from the cosines of the LSFs."""
    order = len(zeros)
    for w in range(POINTS):
        p[w] = q[w] = 1.0
    for i in range(0, order - 1, 2):
        of_p, of_q = zeros[i], zeros[i + 1]
        for w in range(POINTS):
            p[w] *= _COSINES[w] - of_p
            q[w] *= _COSINES[w] - of_q
    if order % 2:
        last = zeros[order - 1]
        for w in range(POINTS):
            x = _COSINES[w]
            power[w] = (p[w] * (x - last)) ** 2 + (1 - x * x) * q[w] ** 2
    else:
        for w in range(POINTS):
            x = _COSINES[w]
            power[w] = (1 + x) * p[w] ** 2 + (1 - x) * q[w] ** 2


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _power_ratios(reference: np.ndarray, test: np.ndarray, ratios: np.ndarray) -> None:
    frames, rivals, _ = ratios.shape
    p, q, wanted, got = np.empty(POINTS), np.empty(POINTS), np.empty(POINTS), np.empty(POINTS)
    for f in range(frames):
        _power(reference[f], p, q, wanted)
        for r in range(rivals):
            _power(test[f * rivals + r], p, q, got)
            for w in range(POINTS):
                ratios[f, r, w] = min(max(got[w] / wanted[w], 1 / _WIDEST), _WIDEST)
