"""The mel filter bank of Young et al., The HTK Book."""

import numpy as np
from pydantic import Field

from ..errors import BadInput
from ..streams import Audio
from .framing import FrontEnd

FULL_SCALE = 32768
"""Energies are on the scale of 16-bit samples, as HTK's and Kaldi's are."""


def mel(hz: np.ndarray | float) -> np.ndarray:
    """Hertz to mels."""
    return 1127 * np.log1p(hz / 700)


def mel_points(channels: int, low_hz: float, high_hz: float) -> np.ndarray:
    """The band's lower edge, each channel's centre and the upper edge, in hertz."""
    return 700 * np.expm1(np.linspace(mel(low_hz), mel(high_hz), channels + 2) / 1127)


def mel_filters(points: np.ndarray, size: int, rate: int) -> np.ndarray:
    """Triangles on the mel scale, (channels, size / 2 + 1), for a transform of `size` samples."""
    mels, bins = mel(points), np.arange(size // 2 + 1)
    distance = abs(mel(bins * rate / size) - mels[1:-1, None]) / (mels[1] - mels[0])
    # HTK leaves out the bin nearest each edge of the band.
    low, high = np.floor(points[[0, -1]] * size / rate + 0.5)
    return np.maximum(1 - distance, 0) * ((low < bins) & (bins < high))


class MelFrontEnd(FrontEnd):
    """A front end that starts from the energy in each channel of a mel filter bank."""

    channels: int = Field(23, ge=2, le=256, description="Filters in the mel bank.")
    low_hz: float = Field(64, ge=0, description="Lower edge of the band.")
    high_hz: float | None = Field(
        None, gt=0, description="Upper edge of the band; half the sample rate if not given."
    )
    floor_db: float = Field(
        -90,
        le=0,
        description="No channel falls below what white noise of this level, in dB of full "
        "scale, would give it.",
    )

    def points(self, rate: int) -> np.ndarray:
        """The band's edges with the channels' centres between them, in hertz."""
        return mel_points(self.channels, self.low_hz, self.high_hz or rate / 2)

    def check_rate(self, rate: int) -> None:
        super().check_rate(rate)
        if self.high_hz and self.high_hz > rate / 2:
            raise BadInput(f"high_hz must be at most {rate / 2:g}, but is {self.high_hz:g}.")

    def energies(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        """The floored output of the filter bank, (channels, frames)."""
        from scipy.fft import rfft

        window = self.window(audio.rate)
        size = 1 << (window - 1).bit_length()
        filters = FULL_SCALE**2 * mel_filters(self.points(audio.rate), size, audio.rate)
        tilt = abs(np.fft.rfft([1, -self.preemphasis], size)) ** 2
        noise = 10 ** (self.floor_db / 10) * np.sum(np.hamming(window) ** 2) * tilt
        floor = np.maximum(filters @ noise, 1).astype(np.float32)
        filters = filters.astype(np.float32)
        parts = [filters @ (abs(rfft(f, size)) ** 2).T for f in self.frames(audio, starts)]
        return np.maximum(np.hstack(parts), floor[:, None])


class Fbank(MelFrontEnd):
    """The log energy in each channel of a mel filter bank."""

    kind = "fbank"

    @property
    def width(self) -> int:
        return self.channels

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        return np.log(self.energies(audio, starts))
