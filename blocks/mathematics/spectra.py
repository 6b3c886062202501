"""Log spectral distortion between the all-pole spectra 1 / |A|² that LSFs describe."""

import numba
import numpy as np

from ..errors import BadInput
from ..streams import Features
from .lsf import ordered

POINTS = 256
"""The number of frequencies at which spectra are compared: the middles of equal subbands."""

_FRAMES_AT_ONCE = 256  # their spectra then fit the processor's cache
_FLOOR = np.float32(1e-12)  # added to |A|², so that coinciding LSFs leave ratios finite


def _grid(points: int) -> np.ndarray:
    return (2 * np.cos((np.arange(points) + 0.5) * np.pi / points)).astype(np.float32)


_FINE, _COARSE = _grid(POINTS), _grid(64)


def flat(order: int) -> np.ndarray:
    """Return the LSFs of A(z) = 1.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.spectra import flat
        >>> (flat(3) / np.pi).round(3).tolist()
        [0.25, 0.5, 0.75]
    """
    return np.arange(1, order + 1) * np.pi / (order + 1)


def spectral_distortion(reference: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return each frame's root mean square difference of log spectra, in dB.

    The LSFs are ordered first. `reference` is (frames, order). `test` is the same, or (frames,
    candidates, order) to compare several with each frame. The result has the shape of `test` less
    its last axis.

    Between A(z) = 1 and A(z) = 1 - a/z, the distortion is (10 / ln 10) √(2 Σ (aⁿ / n)²).

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.spectra import spectral_distortion
        >>> flat, tilted = np.array([[np.pi / 2]]), np.array([[np.pi / 3]])  # a = 0 and a = 0.5
        >>> round(spectral_distortion(flat, tilted).item(), 2)
        3.18
    """
    order = reference.shape[1]
    candidates = test.shape[1] if test.ndim == 3 else 1
    squares = np.empty((len(test), candidates))
    few = max(1, _FRAMES_AT_ONCE // candidates)
    buffer = np.empty((few, candidates, POINTS), np.float32)
    for first in range(0, len(test), few):
        rows = slice(first, first + few)
        ratios = buffer[: len(test[rows])]
        wanted, got = _zeros(reference[rows]), _zeros(test[rows].reshape(-1, order))
        _power_ratios(_FINE, wanted, got, ratios)
        np.log(ratios, out=ratios)
        squares[rows] = np.einsum("frw,frw->fr", ratios, ratios)
    return 10 / np.log(10) * np.sqrt(squares / POINTS).reshape(test.shape[:-1])


def sensitivities(lsf: np.ndarray) -> np.ndarray:
    """Return weights with which Σ weight × error² is near the squared distortion of small errors.

    They are the diagonal of Gardner and Rao's sensitivity matrix, the rest of which is zero for
    LSFs ("Theoretical analysis of the high-rate vector quantization of LPC parameters").

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.spectra import sensitivities
        >>> weights = sensitivities(np.array([[np.pi / 2]]))  # A(z) = 1 gives 2 (10 / ln 10)²
        >>> round(weights.item(), 1)
        37.7
    """
    zeros = _zeros(lsf)
    # By the chain rule, from slopes in 2 cos ω to slopes in ω.
    return (10 / np.log(10)) ** 2 * _squared_slopes(_COARSE, zeros) * (4 - zeros**2)


def _zeros(lsf: np.ndarray) -> np.ndarray:
    return 2 * np.cos(ordered(lsf.astype(np.float32)))


@numba.njit(cache=True, nogil=True, fastmath={"contract"}, inline="always")
def _halves(grid: np.ndarray, zeros: np.ndarray, p: np.ndarray, q: np.ndarray) -> None:
    """Write |P/2|² and |Q/2|², whose sum is |A|². The grid and the zeros are 2 cos ω."""
    order, two, quarter = len(zeros), np.float32(2), np.float32(0.25)
    for w in range(len(grid)):
        p[w] = q[w] = 1
    for i in range(0, order - 1, 2):
        of_p, of_q = zeros[i], zeros[i + 1]
        for w in range(len(grid)):
            p[w] *= grid[w] - of_p
            q[w] *= grid[w] - of_q
    last = zeros[order - 1]
    for w in range(len(grid)):
        x = grid[w]
        p[w] *= quarter * p[w] * ((x - last) * (x - last) if order % 2 else two + x)
        q[w] *= quarter * q[w] * ((two - x) * (two + x) if order % 2 else two - x)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _power_ratios(
    grid: np.ndarray, reference: np.ndarray, test: np.ndarray, ratios: np.ndarray
) -> None:
    frames, candidates, points = ratios.shape
    p, q, wanted = np.empty_like(grid), np.empty_like(grid), np.empty_like(grid)
    for f in range(frames):
        _halves(grid, reference[f], p, q)
        for w in range(points):
            wanted[w] = p[w] + q[w] + _FLOOR
        for r in range(candidates):
            _halves(grid, test[f * candidates + r], p, q)
            for w in range(points):
                ratios[f, r, w] = (p[w] + q[w] + _FLOOR) / wanted[w]


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _squared_slopes(grid: np.ndarray, zeros: np.ndarray) -> np.ndarray:
    """Return the mean over the grid of (∂ ln |A|² / ∂ zero)²."""
    slopes = np.empty_like(zeros)
    p, q = np.empty_like(grid), np.empty_like(grid)
    for f in range(len(zeros)):
        _halves(grid, zeros[f], p, q)
        for w in range(len(grid)):
            power = p[w] + q[w] + _FLOOR
            p[w], q[w] = p[w] / power, q[w] / power
        for i, zero in enumerate(zeros[f]):
            share, total = q if i % 2 else p, np.float32(0)
            for w in range(len(grid)):
                away = grid[w] - zero
                total += share[w] * share[w] / (away * away + _FLOOR)
            slopes[f, i] = 4 * total / len(grid)
    return slopes


def aligned(reference: Features, test: Features) -> np.ndarray:
    """Return the test's LSFs for each frame of the reference, flat where it has none.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.mathematics.spectra import aligned
        >>> sent = Features.of(("a",), np.array([0, 3]), np.c_[[0.5, 1, 2]], 0.02, "lsf")
        >>> kept = sent.keep(np.array([True, False, True]))
        >>> aligned(sent, kept).astype(float).round(2).tolist()  # a flat spectrum's LSF is π / 2
        [[0.5], [1.57], [2.0]]
    """
    span = 1 + max(reference.numbers.max(initial=0), test.numbers.max(initial=0))
    sent, arrived = (s.spread(span * np.arange(len(s.ids))) + s.numbers for s in (reference, test))
    rows = np.searchsorted(sent, arrived)
    if not reference.weights.any(axis=1).all() or (np.append(sent, -1)[rows] != arrived).any():
        raise BadInput(
            "'reference' must hold every frame that was sent, but lacks some. "
            "Take it from before the channel, and from the same front end as 'test'."
        )
    held = test.weights.any(axis=1)
    values = np.tile(flat(test.width).astype(np.float32), (len(reference), 1))
    values[rows[held]] = test.values[held]
    return values
