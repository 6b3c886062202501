"""BPSK and square QAM, whose two axes each carry Gray-coded amplitudes."""

from typing import Literal

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..streams import Bits, ReceivedSymbols, SoftBits, Symbols

_SCHEMES = {"bpsk": (1, 1), "qpsk": (2, 1), "16-qam": (2, 2), "64-qam": (2, 3)}
"""The axes of a symbol, and the bits on each."""


def amplitudes(axes: int, bits: int) -> np.ndarray:
    """Return the amplitude of each label on one axis, such that a symbol's mean energy is 1.

    Example:

        >>> from fadeline.blocks.modulation.qam import amplitudes
        >>> levels = amplitudes(axes=2, bits=2)  # 16-QAM, for the labels 00, 01, 10 and 11
        >>> (levels * 10**0.5).round(3).tolist()
        [3.0, 1.0, -3.0, -1.0]
    """
    places = np.arange(2**bits)
    levels = np.empty(2**bits)
    levels[places ^ places >> 1] = 2**bits - 1 - 2 * places
    return (levels / np.sqrt(axes * np.mean(levels**2))).astype(np.float32)


class Modulate(Block):
    """Send bits as BPSK, or as QPSK or square QAM with Gray coding, at a mean energy of 1.

    The first half of a symbol's bits chooses I, and the second half Q. A first bit of 0 gives a
    positive amplitude. Zeros fill a block's last symbol.

    These constellations are described in Proakis and Salehi, "Digital Communications".
    """

    scheme: Literal["bpsk", "qpsk", "16-qam", "64-qam"] = Field(
        "bpsk", description="The constellation of the symbols."
    )

    keeps_layout = True

    def process(self, bits: Bits) -> Symbols:
        axes, axis_bits = _SCHEMES[self.scheme]
        spare, levels = -bits.n % (axes * axis_bits), amplitudes(axes, axis_bits)
        padded = np.pad(bits.bits, ((0, 0), (0, spare))) if spare else bits.bits
        values = _modulated(padded.reshape(-1, axis_bits), levels)
        shape = len(bits), padded.shape[1] // (axes * axis_bits), axes
        return Symbols(
            **bits.heritage(),
            axis_bits=axis_bits,
            bits_in_block=bits.n,
            values=values.reshape(shape),
        )


class Demodulate(Block):
    """Give each bit its exact log-likelihood ratio, from the known gains and noise level.

    The ratio is ln P(y | 0) - ln P(y | 1). Let y be the received value on one axis, g its gain, and
    a the amplitudes in which the bit is b. In Gaussian noise, as in Proakis and Salehi, "Digital
    Communications", the likelihood is:

        P(y | b) ∝ Σ_a exp(-(y - g a)² Es / N0)
    """

    keeps_layout = True

    def process(self, symbols: ReceivedSymbols) -> SoftBits:
        (blocks, count, axes), axis_bits = symbols.values.shape, symbols.axis_bits
        levels, es_n0 = amplitudes(axes, axis_bits), symbols.es_n0
        if axis_bits == 1:
            llrs = symbols.values * (symbols.gains * (4 * levels[0] * es_n0[:, None]))[..., None]
        else:
            gains = np.broadcast_to(symbols.gains, (blocks, count))
            llrs = _ratios(symbols.values, gains, es_n0, levels, axis_bits)
        llrs = llrs.reshape(blocks, count * axes * axis_bits)[:, : symbols.n]
        return SoftBits(**symbols.heritage(), llrs=llrs)


@numba.njit(cache=True, nogil=True)
def _modulated(bits: np.ndarray, levels: np.ndarray) -> np.ndarray:
    values, flat = np.empty(len(bits), np.float32), bits.ravel()
    if len(levels) == 2:  # This case alone is vectorized.
        zero, one = levels[0], levels[1]
        for i in range(len(flat)):
            values[i] = one if flat[i] else zero
        return values
    for i in range(len(bits)):
        label = 0
        for j in range(bits.shape[1]):
            label = 2 * label + bits[i, j]
        values[i] = levels[label]
    return values


@numba.njit(cache=True, nogil=True)
def _ratios(
    values: np.ndarray, gains: np.ndarray, es_n0: np.ndarray, levels: np.ndarray, bits: int
) -> np.ndarray:
    llrs, terms = np.empty((*values.shape, bits), np.float32), np.empty(len(levels))
    for block, symbol, axis in np.ndindex(values.shape):
        y, gain = values[block, symbol, axis], gains[block, symbol]
        for label in range(len(levels)):
            terms[label] = -((y - gain * levels[label]) ** 2) * es_n0[block]
        top = terms.max()
        for label in range(len(levels)):
            # The floor keeps every ratio finite, at 690 or less.
            terms[label] = np.exp(max(terms[label] - top, -690))
        for j in range(bits):
            zero = one = 0.0
            for label in range(len(levels)):
                if label >> (bits - 1 - j) & 1:
                    one += terms[label]
                else:
                    zero += terms[label]
            llrs[block, symbol, axis, j] = np.log(zero / one)
    return llrs
