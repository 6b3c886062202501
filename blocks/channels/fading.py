"""Fading that is correlated in time, by Clarke's model."""

import numba
import numpy as np

from ..streams import Stream

SPEED_OF_LIGHT = 299_792_458
_RAYS = 64
_POINTS_A_CYCLE = 64
"""The rays are added up this often in a cycle of the Doppler frequency, and joined by lines."""


def clarke(stream: Stream, per_row: int, cycles: float, rng: np.random.Generator) -> np.ndarray:
    """Return a complex gain of mean power 1 for each symbol, anew for each utterance.

    `cycles` is the Doppler frequency f_D times the time of a symbol. The gain is a sum of rays from
    all around, with random phases, so its autocorrelation is J0(2π f_D τ). The draws do not depend
    on the symbols, so links with other codes and rates meet the same fades.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Stream
        >>> from fadeline.blocks.channels.fading import clarke
        >>> stream = Stream(ids=("a",), offsets=np.array([0, 100_000]))
        >>> gains = clarke(stream, per_row=1, cycles=0.01, rng=np.random.default_rng(0))
        >>> correlation = np.mean(gains[50:] * gains[:-50].conj())  # over half a Doppler cycle
        >>> round(float(correlation.real), 1)  # J0(π) = -0.304
        -0.3
    """
    turn, phases = rng.random((len(stream.ids), 1)), rng.random((len(stream.ids), _RAYS))
    # Rays from half a circle have all the Doppler shifts, and each only once.
    shifts = cycles * np.cos(np.pi * (np.arange(_RAYS) + turn) / _RAYS)
    spacing = int(np.clip(1 / max(_POINTS_A_CYCLE * cycles, 1e-9), 1, None))
    rays, turns = np.exp(2j * np.pi * phases) / _RAYS**0.5, np.exp(2j * np.pi * spacing * shifts)
    return _summed(rays, turns, spacing, stream.offsets * per_row)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _summed(rays: np.ndarray, turns: np.ndarray, spacing: int, offsets: np.ndarray) -> np.ndarray:
    gains = np.empty(offsets[-1], np.complex64)
    for u in range(len(rays)):
        after = rays[u].sum()
        for start in range(offsets[u], offsets[u + 1], spacing):
            before, after = after, 0j
            for ray in range(rays.shape[1]):
                rays[u, ray] *= turns[u, ray]
                after += rays[u, ray]
            slope = (after - before) / spacing
            for i in range(min(spacing, offsets[u + 1] - start)):
                gains[start + i] = before + i * slope
    return gains
