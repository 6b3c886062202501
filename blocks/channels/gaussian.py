"""BPSK in Gaussian noise, with or without fading."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..streams import Code, Codewords, Received
from .binary import BitChannel


class GaussianChannel(BitChannel):
    """Symbols have unit mean energy, and the noise has variance N0 / 2."""

    es_n0_db: float | None = Field(None, ge=-200, le=200, description="SNR per channel bit.")
    eb_n0_db: float | None = Field(None, ge=-200, le=200, description="SNR per bit of the index.")

    @model_validator(mode="after")
    def _is_set_once(self) -> Self:
        if (self.es_n0_db is None) == (self.eb_n0_db is None):
            raise ValueError("give either es_n0_db (per channel bit) or eb_n0_db (per index bit)")
        return self

    def es_n0(self, code: Code) -> float:
        """As a ratio."""
        if self.eb_n0_db is not None:
            return 10 ** (self.eb_n0_db / 10) * code.k / code.n
        return 10 ** ((self.es_n0_db or 0) / 10)

    def _receive(
        self, codewords: Codewords, gains: np.ndarray | None, rng: np.random.Generator
    ) -> Received:
        es_n0, values = self.es_n0(codewords.code), codewords.symbols()
        if gains is not None:
            values *= gains
        values += gaussian_noise(rng, values.size, 1 / es_n0).reshape(values.shape)
        return codewords.received(values, gains, reliability=4 * es_n0)


class Awgn(GaussianChannel):
    """Send each bit as ±1 through additive white Gaussian noise."""

    def process(self, codewords: Codewords, rng: np.random.Generator) -> Received:
        return self._receive(codewords, None, rng)


class Rayleigh(GaussianChannel):
    """Send each bit as ±1 with its own Rayleigh gain, known to the receiver, and Gaussian noise."""

    def process(self, codewords: Codewords, rng: np.random.Generator) -> Received:
        gains = rayleigh(rng, codewords.bits.size).reshape(codewords.bits.shape)
        return self._receive(codewords, gains, rng)


def rayleigh(rng: np.random.Generator, count: int) -> np.ndarray:
    """Amplitudes of mean square 1, float32, and never zero."""
    power = np.log(_uniform(rng, count))
    return np.sqrt(np.negative(power, out=power), out=power)


def gaussian_noise(rng: np.random.Generator, count: int, n0: float) -> np.ndarray:
    """Values of variance N0 / 2, float32: the two parts of complex noise (Box and Muller).

    This is several times as fast as `standard_normal`. Its tail ends at 6.6 σ, or 3e-11.
    """
    noise = np.empty((2, -(-count // 2)), np.float32)
    phase = _uniform(rng, noise.shape[1], 2 * np.pi)
    np.cos(phase, out=noise[0])
    np.sin(phase, out=noise[1])
    noise *= rayleigh(rng, noise.shape[1]) * np.float32(n0**0.5)
    return noise.reshape(-1)[:count]


def _uniform(rng: np.random.Generator, count: int, top: float = 1) -> np.ndarray:
    """Strictly between 0 and `top`, float32, in steps as fine as 2^-31 near zero."""
    words = rng.integers(2**64, size=-(-count // 2), dtype=np.uint64).view(np.int32)[:count]
    words &= 2**31 - 1
    values = words.astype(np.float32)
    values += np.float32(0.5)
    values *= np.float32(top * (1 - 2**-23) / 2**31)
    return values
