"""Gaussian noise, with or without fading."""

from typing import Any, Self

import numba
import numpy as np
from pydantic import Field, model_validator

from ..streams import Codewords, Received, ReceivedSymbols, Stream, Symbols
from ..streams.interleaved import InterleavedCodewords
from .binary import BitChannel
from .fading import SPEED_OF_LIGHT, clarke


class GaussianChannel(BitChannel):
    """A channel with symbols of mean energy 1, and noise of variance N0 / 2 on each axis."""

    es_n0_db: float | None = Field(
        None, ge=-200, le=200, description="The SNR per symbol. For codewords, a symbol is one bit."
    )
    eb_n0_db: float | None = Field(
        None,
        ge=-200,
        le=200,
        description="The SNR per information bit, which is a bit of the index, or of a block "
        "before any code. Give this or es_n0_db.",
    )

    @model_validator(mode="after")
    def _is_set_once(self) -> Self:
        if (self.es_n0_db is None) == (self.eb_n0_db is None):
            raise ValueError("give either es_n0_db (per channel bit) or eb_n0_db (per index bit)")
        return self

    def es_n0(self, bits: int, symbols: int) -> float:
        """Return Es/N0 as a ratio and not in dB, where so many symbols carry so many bits."""
        if self.eb_n0_db is not None:
            return 10 ** (self.eb_n0_db / 10) * bits / symbols
        return 10 ** ((self.es_n0_db or 0) / 10)

    def gains(self, stream: Any, per_row: int, rng: np.random.Generator) -> np.ndarray:
        """Return the size of each symbol's gain, (rows, per_row), or (rows, 1) if all are equal."""
        raise NotImplementedError

    def process(
        self, codewords: Codewords | InterleavedCodewords | Symbols, rng: np.random.Generator
    ) -> Stream:
        return self.send(codewords, rng)

    def carry(self, sent: Any, rng: np.random.Generator) -> Received | ReceivedSymbols:
        if isinstance(sent, Symbols):
            count, content = sent.values.shape[1], sent.content
            gains = self.gains(sent, count, rng)
            es_n0 = self.es_n0(content.k * content.frames, count)
            values = gaussian_noise(rng, sent.values.size, 1 / es_n0).reshape(sent.values.shape)
            values += sent.values if (gains == 1).all() else sent.values * gains[..., None]
            return sent.received(values, gains, es_n0)
        bits, es_n0 = sent.bits, self.es_n0(sent.code.k, sent.code.n)
        gains = np.ascontiguousarray(
            np.broadcast_to(self.gains(sent, sent.code.n, rng), bits.shape)
        )
        values = gaussian_noise(rng, bits.size, 1 / es_n0)
        _add_symbols(values, bits.ravel(), gains.ravel())
        return sent.received(values.reshape(bits.shape), gains, reliability=4 * es_n0)


class Awgn(GaussianChannel):
    """Add white Gaussian noise to symbols, or to the bits of codewords sent as ±1.

    The channel is that of Shannon, "Communication in the presence of noise". The output holds the
    noisy values and the noise level, from which a decoder or `demodulate` finds likelihoods.
    """

    def gains(self, stream: Any, per_row: int, rng: np.random.Generator) -> np.ndarray:
        return np.ones((len(stream), 1), np.float32)


class Rayleigh(GaussianChannel):
    """Give each symbol a Rayleigh gain, which the receiver knows, and add Gaussian noise.

    The bits of codewords are sent as ±1. Gains are independent, unless the Doppler frequency f_D is
    given, or the speed v and the carrier f_c. The complex gain then has the autocorrelation
    J0(2π f_D τ), where f_D = v f_c / c. That model is from Clarke, "A statistical theory of
    mobile-radio reception".

    The output holds the noisy values, the gains and the noise level.
    """

    doppler_hz: float | None = Field(None, ge=0, le=1e6, description="The greatest Doppler shift.")
    speed_kmh: float | None = Field(
        None, ge=0, le=1e5, description="The receiver's speed, in place of doppler_hz."
    )
    carrier_mhz: float | None = Field(
        None, gt=0, le=1e6, description="The carrier frequency. Give it with speed_kmh."
    )

    @model_validator(mode="after")
    def _has_one_doppler(self) -> Self:
        moves, has_carrier = self.speed_kmh is not None, self.carrier_mhz is not None
        if moves != has_carrier or (moves and self.doppler_hz is not None):
            raise ValueError("give either doppler_hz, or both speed_kmh and carrier_mhz")
        return self

    @property
    def doppler(self) -> float | None:
        """f_D in Hz, or None for independent gains."""
        if self.speed_kmh is None or self.carrier_mhz is None:
            return self.doppler_hz
        return self.speed_kmh / 3.6 * self.carrier_mhz * 1e6 / SPEED_OF_LIGHT

    def scattered(self, stream: Any, per_row: int, rng: np.random.Generator) -> np.ndarray:
        """Return each symbol's complex gain, of mean power 1."""
        if self.doppler is not None:
            return clarke(stream, per_row, self.doppler * stream.period / per_row, rng)
        real, imaginary = gaussian_noise(rng, 2 * len(stream) * per_row, 1).reshape(2, -1)
        return real + 1j * imaginary

    def gains(self, stream: Any, per_row: int, rng: np.random.Generator) -> np.ndarray:
        if self.doppler is None:
            return rayleigh(rng, len(stream) * per_row).reshape(-1, per_row)
        return abs(self.scattered(stream, per_row, rng)).reshape(-1, per_row)


class Rician(Rayleigh):
    """Fade as `rayleigh` does, but with a steady direct path beside the scattered ones.

    The size of the gain then has the distribution of Rice, "Statistical properties of a sine wave
    plus random noise". The output holds the noisy values, the gains and the noise level.
    """

    k_factor: float = Field(
        ge=0, description="The ratio of the direct power to the scattered power, not in dB."
    )

    def gains(self, stream: Any, per_row: int, rng: np.random.Generator) -> np.ndarray:
        gains = self.k_factor**0.5 + self.scattered(stream, per_row, rng)
        return abs(gains).reshape(-1, per_row) / (self.k_factor + 1) ** 0.5


@numba.njit(cache=True, nogil=True)
def _add_symbols(values: np.ndarray, bits: np.ndarray, gains: np.ndarray) -> None:
    for i in range(len(values)):
        values[i] += -gains[i] if bits[i] else gains[i]


def rayleigh(rng: np.random.Generator, count: int) -> np.ndarray:
    """Return Rayleigh amplitudes of mean square 1, which are float32 and never zero.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channels.gaussian import rayleigh
        >>> gains = rayleigh(np.random.default_rng(0), 100_000)
        >>> round(float(np.mean(gains < 1)), 2)  # 1 - 1 / e
        0.63
    """
    power = np.log(_uniform(rng, count))
    return np.sqrt(np.negative(power, out=power), out=power)


def gaussian_noise(rng: np.random.Generator, count: int, n0: float) -> np.ndarray:
    """Return float32 noise of variance N0 / 2, by the method of Box and Muller.

    The values are the two parts of complex noise. This is several times as fast as
    `standard_normal`. Its tail ends at 6.6 σ, or 3e-11.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channels.gaussian import gaussian_noise
        >>> noise = gaussian_noise(np.random.default_rng(0), 100_000, n0=0.5)
        >>> round(float(noise.var()), 2)
        0.25
    """
    noise = np.empty((2, -(-count // 2)), np.float32)
    phase = _uniform(rng, noise.shape[1], 2 * np.pi)
    np.cos(phase, out=noise[0])
    np.sin(phase, out=noise[1])
    noise *= rayleigh(rng, noise.shape[1]) * np.float32(n0**0.5)
    return noise.reshape(-1)[:count]


def _uniform(rng: np.random.Generator, count: int, top: float = 1) -> np.ndarray:
    """Return uniform float32 values strictly between 0 and `top`.

    Near zero, their steps are as fine as 2^-31.
    """
    words = rng.integers(2**64, size=-(-count // 2), dtype=np.uint64).view(np.int32)
    _to_floats(words, np.float32(top * (1 - 2**-23) / 2**31))
    return words.view(np.float32)[:count]


@numba.njit(cache=True, nogil=True)
def _to_floats(words: np.ndarray, step: np.float32) -> None:
    for i in range(len(words)):
        value = (np.float32(np.int32(words[i] & 0x7FFFFFFF)) + np.float32(0.5)) * step
        words[i] = np.float32(value).view(np.int32)
