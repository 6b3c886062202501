"""The streams that enter and leave a radio channel."""

from dataclasses import dataclass

import numpy as np

from .bits import Blocks
from .codewords import CERTAIN
from .stream import Ratio, Summary
from .view import View


@dataclass(frozen=True, kw_only=True, eq=False)
class _Modulated(Blocks):
    values: np.ndarray
    """The symbols, (blocks, symbols, axes) float32. BPSK has one axis, and QAM has I and Q."""
    axis_bits: int
    """The bits on one axis of a symbol."""
    bits_in_block: int
    """The bits in a block, without the zeros that fill its last symbol."""

    @property
    def n(self) -> int:
        return self.bits_in_block

    def summary(self) -> Summary:
        symbols = Ratio(self.values.shape[1] * len(self), self.period * len(self))
        return super().summary() | {"symbols/s": symbols}


@dataclass(frozen=True, kw_only=True, eq=False)
class ReceivedSymbols(_Modulated):
    """A radio channel's output, y = gain · x + noise, after the receiver has undone its phase."""

    gains: np.ndarray
    """The gains, which the receiver knows: (blocks, symbols), or (blocks, 1) without fading."""
    es_n0: np.ndarray
    """The mean SNR of a symbol, as a ratio: (blocks,) float32."""

    def view(self) -> View:
        decibels = 20 * np.log10(self.gains.clip(1e-3))
        return View(period=self.period, values=decibels, values_title="gain of each symbol in dB")


@dataclass(frozen=True, kw_only=True, eq=False)
class Symbols(_Modulated):
    """Blocks of modulated symbols, whose mean energy is 1."""

    def received(self, values: np.ndarray, gains: np.ndarray, es_n0: float) -> ReceivedSymbols:
        """Return these values as a channel's output."""
        return ReceivedSymbols(
            **self.heritage(),
            values=values,
            axis_bits=self.axis_bits,
            bits_in_block=self.bits_in_block,
            gains=gains,
            es_n0=np.full(len(self), min(es_n0, CERTAIN), np.float32),
        )

    def delivered(self) -> ReceivedSymbols:
        return self.received(self.values, np.ones((len(self), 1), np.float32), CERTAIN)
