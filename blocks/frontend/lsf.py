"""The front end of Subramaniam, Gardner and Rao: the LSFs of a linear predictor."""

import numba
import numpy as np
from pydantic import Field

from ..errors import BadInput
from ..mathematics.lsf import lsf_from_lpc
from ..streams import Audio
from .framing import FrontEnd
from .lpc import levinson


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _autocorrelations(padded: np.ndarray, order: int) -> np.ndarray:
    """Return r(0) ... r(order), (order + 1, frames), of frames that end in `order` zeros."""
    frames, size = padded.shape
    r = np.empty((order + 1, frames))
    x = np.empty(size)  # double precision: float32 sums would move the LSFs of voiced frames
    for f in range(frames):
        for n in range(size):
            x[n] = padded[f, n]
        for lag in range(order + 1):
            later, total = x[lag:], 0.0
            for n in range(size - order):
                total += x[n] * later[n]
            r[lag, f] = total
    return r


class Lsf(FrontEnd):
    """Compute the line spectral frequencies of a linear predictor, in radians between 0 and π.

    The representation is that of Itakura, "Line spectrum representation of linear predictor
    coefficients of speech signals". The analysis decides how hard LSFs are to quantize, so compare
    distortions only at equal settings: a wider lag window lowers them. Silence gives evenly spaced
    LSFs, a flat spectrum.
    """

    kind = "lsf"

    period_ms: float = Field(25, ge=1, le=1000, description="The time from one frame to the next.")
    preemphasis: float = Field(
        0,
        ge=0,
        le=1,
        description="The factor k of the pre-emphasis filter 1 − k/z. 0 turns it off.",
    )
    remove_dc: bool = Field(False, description="Subtract each frame's mean first.")
    order: int = Field(
        10, ge=1, le=40, description="The number of poles in the model of the spectrum."
    )
    lag_window_hz: float = Field(
        60,
        ge=0,
        le=1000,
        description="The standard deviation of the Gaussian that smooths the spectrum. 0 turns it "
        "off.",
    )
    white_noise: float = Field(
        1e-4,
        ge=0,
        le=1,
        description="The power of the white noise that is added, as a share of the frame's power.",
    )

    @property
    def width(self) -> int:
        return self.order

    def check_rate(self, rate: int) -> None:
        if self.window(rate) <= self.order:
            raise BadInput(
                f"window_ms must span more samples than order ({self.order}) at {rate} Hz, "
                f"but is {self.window_ms:g}. Lengthen the window or lower the order."
            )

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        lots = self.frames(audio, starts, self.window(audio.rate) + self.order)
        r = np.hstack([_autocorrelations(frames, self.order) for frames in lots])
        lags = np.arange(self.order + 1)[:, None] / audio.rate
        r *= np.exp(-0.5 * (2 * np.pi * self.lag_window_hz * lags) ** 2)
        r[0] *= 1 + self.white_noise
        return lsf_from_lpc(levinson(r)[0]).T
