"""Concealment of lost sound."""

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..streams import Audio

_PITCH_PERIODS, _MATCHED = (0.005, 0.015), 0.02  # seconds


class RepeatPitch(Block):
    """Fill each gap in sound by repeating the last pitch period before it, fading to silence.

    This is a simpler form of ITU-T G.711 Appendix I, "A high quality low-complexity algorithm for
    packet loss concealment with G.711". It repeats only one period, and does not overlap and add at
    the ends of a gap.
    """

    fade_ms: float = Field(
        60, gt=0, le=10_000, description="The time in which the repeated sound fades to silence."
    )

    keeps_layout = True

    def process(self, audio: Audio) -> Audio:
        samples = audio.samples.copy()
        sizes = (max(1, round(audio.rate * s)) for s in (*_PITCH_PERIODS, _MATCHED))
        _fill(samples, audio.missing, audio.offsets, *sizes, self.fade_ms * audio.rate / 1000)
        return audio.replace(samples=samples)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _fill(
    x: np.ndarray,
    missing: np.ndarray,
    offsets: np.ndarray,
    shortest: int,
    longest: int,
    matched: int,
    fade: float,
) -> None:
    for u in range(len(offsets) - 1):
        gap = lag = 0
        for t in range(offsets[u] + longest + matched, offsets[u + 1]):
            if missing[t] and not missing[t - 1]:
                # The period is the lag at which the sound just heard best matches its past.
                gap, lag, best = t, longest, 0.0
                for trial in range(shortest, longest + 1):
                    product, energy = 0.0, 1e-12
                    for s in range(t - matched, t):
                        product += x[s] * x[s - trial]
                        energy += x[s - trial] ** 2
                    if product / energy**0.5 > best:
                        lag, best = trial, product / energy**0.5
            if missing[t] and lag:
                x[t] = x[gap - lag + (t - gap) % lag] * max(0.0, 1 - (t - gap) / fade)
