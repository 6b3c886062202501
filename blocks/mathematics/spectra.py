"""Log spectral distortion between the all-pole spectra 1 / |A|² that LSFs describe."""

from typing import Any

import numba
import numpy as np

from ..errors import BadInput
from ..streams import Features
from .lanes import LANES, filled, in_lanes, load, store, sum_of
from .lsf import ordered

POINTS = 256
"""The number of frequencies at which spectra are compared: the middles of equal subbands."""

_FRAMES_AT_ONCE = 256  # their spectra then fit the processor's cache
_FLOOR = np.float32(1e-12)  # added to |A|², so that coinciding LSFs leave ratios finite


def _grid(points: int) -> np.ndarray:
    return in_lanes(2 * np.cos((np.arange(points) + 0.5) * np.pi / points))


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
    wanted, got = _zeros(reference), _zeros(test.reshape(-1, order)).reshape(-1, candidates, order)
    for first in range(0, len(test), few):
        rows = slice(first, first + few)
        ratios = buffer[: len(test[rows])]
        _power_ratios(_FINE, wanted[rows], got[rows], ratios)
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


@numba.njit(inline="always")
def _halves(x: Any, zeros: np.ndarray) -> tuple[Any, Any]:
    """Return |P/2|² and |Q/2|², whose sum is |A|². The lanes of x and the zeros are 2 cos ω."""
    p = q = filled(0.5)
    for i in range(len(zeros) // 2):
        p *= x - zeros[2 * i]
        q *= x - zeros[2 * i + 1]
    if len(zeros) % 2:
        p *= x - zeros[-1]
        return p * p, q * q * (2 - x) * (2 + x)
    return p * p * (2 + x), q * q * (2 - x)


@numba.njit(cache=True, nogil=True)
def _power_ratios(
    grid: np.ndarray, reference: np.ndarray, test: np.ndarray, ratios: np.ndarray
) -> None:
    frames, candidates, _ = test.shape
    rows = ratios.reshape(frames, candidates, len(grid), LANES)
    for f in range(frames):
        for g in range(len(grid)):
            p, q = _halves(load(grid, g), reference[f])
            wanted = p + q + _FLOOR
            for r in range(candidates):
                p, q = _halves(load(grid, g), test[f, r])
                store(rows, (f, r, g), (p + q + _FLOOR) / wanted)


@numba.njit(cache=True, nogil=True)
def _squared_slopes(grid: np.ndarray, zeros: np.ndarray) -> np.ndarray:
    """Return the mean over the grid of (∂ ln |A|² / ∂ zero)²."""
    slopes = np.zeros_like(zeros)
    for f in range(len(zeros)):
        for g in range(len(grid)):
            x = load(grid, g)
            p, q = _halves(x, zeros[f])
            p, q = p / (p + q + _FLOOR), q / (p + q + _FLOOR)
            for i in range(zeros.shape[1]):
                share, away = q if i % 2 else p, x - zeros[f, i]
                slopes[f, i] += 4 * sum_of(share * share / (away * away + _FLOOR)) / grid.size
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
