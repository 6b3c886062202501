"""The mel filter bank of Young et al., The HTK Book."""

from typing import Self

import numba
import numpy as np
from pydantic import Field, model_validator

from ..errors import BadInput
from ..streams import Audio
from .framing import FrontEnd

FULL_SCALE = 32768
"""The scale of 16-bit samples, on which energies are measured, as in HTK and Kaldi."""


def mel(hz: np.ndarray | float) -> np.ndarray:
    """Convert hertz to mels, as 1127 ln(1 + hz / 700).

    Example:

        >>> from fadeline.blocks.frontend.mel import mel
        >>> round(float(mel(1000)))
        1000
    """
    return 1127 * np.log1p(hz / 700)


def mel_points(channels: int, low_hz: float, high_hz: float) -> np.ndarray:
    """Return the band's lower edge, each channel's centre and the upper edge, in hertz.

    Example:

        >>> from fadeline.blocks.frontend.mel import mel_points
        >>> mel_points(channels=2, low_hz=0, high_hz=4900).round().tolist()  # 700 + hz doubles
        [0.0, 700.0, 2100.0, 4900.0]
    """
    return 700 * np.expm1(np.linspace(mel(low_hz), mel(high_hz), channels + 2) / 1127)


def mel_filters(points: np.ndarray, size: int, rate: int) -> np.ndarray:
    """Return triangular mel filters, (channels, size / 2 + 1), for a transform of length `size`.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.mel import mel_filters
        >>> filters = mel_filters(np.array([0, 700, 2100]), size=8, rate=5600)  # bins 700 Hz apart
        >>> filters.round(3).tolist()  # at 1400 Hz, the triangle has fallen to 2 - log2(3)
        [[0.0, 1.0, 0.415, 0.0, 0.0]]
    """
    mels, bins = mel(points), np.arange(size // 2 + 1)
    distance = abs(mel(bins * rate / size) - mels[1:-1, None]) / (mels[1] - mels[0])
    # HTK leaves out the bin nearest each edge of the band.
    low, high = np.floor(points[[0, -1]] * size / rate + 0.5)
    return np.maximum(1 - distance, 0) * ((low < bins) & (bins < high))


@numba.njit(cache=True, nogil=True)
def power(spectra: np.ndarray) -> np.ndarray:
    """Return |X|², without the square root that `abs` would take."""
    out = np.empty(spectra.shape, np.float32)
    for f in range(spectra.shape[0]):
        for k in range(spectra.shape[1]):
            x = spectra[f, k]
            out[f, k] = x.real * x.real + x.imag * x.imag
    return out


class MelFrontEnd(FrontEnd):
    """A front end that starts from the energy in each channel of a mel filter bank."""

    channels: int = Field(
        23, ge=2, le=256, description="The number of filters in the mel filter bank."
    )
    low_hz: float = Field(64, ge=0, description="The lower edge of the band.")
    high_hz: float | None = Field(
        None, gt=0, description="The upper edge of the band. By default it is half the sample rate."
    )
    floor_db: float = Field(
        -90,
        ge=-300,
        le=0,
        description="No channel falls below what white noise of this level, in dB of full "
        "scale, would give it.",
    )

    @model_validator(mode="after")
    def _band_is_open(self) -> Self:
        if self.high_hz and self.high_hz <= self.low_hz:
            raise BadInput(
                f"high_hz must be above low_hz ({self.low_hz:g}), but is {self.high_hz:g}. "
                "Widen the band."
            )
        return self

    def points(self, rate: int) -> np.ndarray:
        """Return the band's edges with the channels' centres between them, in hertz."""
        return mel_points(self.channels, self.low_hz, self.high_hz or rate / 2)

    def transform_size(self, rate: int) -> int:
        """Return the least power of two that holds a frame."""
        return 1 << (self.window(rate) - 1).bit_length()

    def filters(self, rate: int) -> np.ndarray:
        """Return the filter bank, (channels, bins)."""
        return mel_filters(self.points(rate), self.transform_size(rate), rate)

    def check_rate(self, rate: int) -> None:
        super().check_rate(rate)
        if self.high_hz and self.high_hz > rate / 2:
            raise BadInput(
                f"high_hz must be at most {rate / 2:g}, half the sample rate, but is "
                f"{self.high_hz:g}. Lower it, or leave it out to use the whole band."
            )
        if self.low_hz >= rate / 2:
            raise BadInput(
                f"low_hz must be below {rate / 2:g}, half the sample rate, but is "
                f"{self.low_hz:g}. Lower it."
            )
        if empty := np.count_nonzero(~self.filters(rate).any(axis=1)):
            raise BadInput(
                f"every channel must hold a frequency of the transform, but {empty} of "
                f"{self.channels} channels hold none at {rate} Hz. "
                "Use fewer channels, a wider band or a longer window_ms."
            )

    def floor(self, rate: int) -> np.ndarray:
        """Return each channel's least energy: the mean that noise at `floor_db` gives, or HTK's 1.

        With HTK's floor alone, digital silence would lie far below any recorded silence, and
        would lack the tilt that pre-emphasis and the widening filters give to every real sound.
        """
        variance = FULL_SCALE**2 * 10 ** (self.floor_db / 10)
        tilt = abs(np.fft.rfft([1, -self.preemphasis], self.transform_size(rate))) ** 2
        noise = variance * np.sum(np.hamming(self.window(rate)) ** 2) * tilt
        return np.maximum(self.filters(rate) @ noise, 1)

    def energies(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        """Return the floored output of the filter bank, (channels, frames) float32."""
        from scipy.fft import rfft  # slow to import

        filters = (FULL_SCALE**2 * self.filters(audio.rate)).astype(np.float32)
        frames = self.frames(audio, starts, self.transform_size(audio.rate))
        energies = np.hstack([filters @ power(rfft(some)).T for some in frames])
        floor = self.floor(audio.rate).astype(np.float32)
        return np.maximum(energies, floor[:, None], out=energies)


class Fbank(MelFrontEnd):
    """Compute the log energy in each channel of a mel filter bank.

    The filters are triangular and evenly spaced in mels, as in Young et al., "The HTK Book".
    """

    kind = "fbank"

    @property
    def width(self) -> int:
        return self.channels

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        return np.log(self.energies(audio, starts))
