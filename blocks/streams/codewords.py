"""The streams that enter and leave a channel on bits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..layout import Layout
from .coded import Coded
from .stream import Losable, Ratio, Summary, Unit
from .view import View

CERTAIN = 1e6
"""The reliability of a channel that makes no errors: finite, so that likelihoods are too."""


@dataclass(frozen=True, eq=False)
class Code:
    """A binary linear code. An index's bits, most significant first, multiply the generator."""

    generator: np.ndarray
    """The generator matrix, (k, n) uint8, of full rank."""
    symbol_bits: int = 1
    """The bits m in a symbol: above 1 for the binary image of a Reed-Solomon code over GF(2^m)."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "generator", np.ascontiguousarray(self.generator, np.uint8))

    @property
    def k(self) -> int:
        """The number of bits in an index."""
        return self.generator.shape[0]

    @property
    def n(self) -> int:
        """The number of bits in a codeword."""
        return self.generator.shape[1]


@dataclass(frozen=True, kw_only=True, eq=False)
class _OnChannel(Coded, Losable):
    code: Code

    def _set_words(self, name: str, dtype: type) -> None:
        """Give a field that has a column for each bit its type, and refuse any other shape."""
        words: np.ndarray = np.ascontiguousarray(getattr(self, name), dtype)
        if words.shape[1:] != (self.code.n,):
            raise ValueError(
                f"{name} must have {self.code.n} columns, one for each bit of the code, "
                f"but has the shape {words.shape}"
            )
        object.__setattr__(self, name, words)

    def parts(self, unit: Unit) -> int:
        counts = {"frame": 1, "symbol": self.code.n // self.code.symbol_bits, "bit": self.code.n}
        return counts[unit]

    def layout(self) -> Layout:
        return super().layout() | {"n": self.code.n, "symbol_bits": self.code.symbol_bits}

    def summary(self) -> Summary:
        return super().summary() | self.bit_rate(self.code.n)


@dataclass(frozen=True, kw_only=True, eq=False)
class Received(_OnChannel):
    """A channel's output: y = gain · x + noise for each bit, where x is +1 for 0 and -1 for 1.

    Every channel on codewords gives this, so every decoder reads every channel rightly. An erased
    bit has value and gain zero, and a binary channel gives values of ±1.
    """

    values: np.ndarray
    """The received values y, (frames, n) float32."""
    gains: np.ndarray
    """The channel's gains, which the receiver knows: (frames, n) float32."""
    reliability: np.ndarray
    """The factor from gain · value to a bit's log-likelihood ratio, (frames,) float32.

    That is 4 Es/N0 in Gaussian noise, and log((1 - p) / p) on a binary symmetric channel.
    """
    errors: bool
    """Whether a bit that is not erased may still be wrong."""

    def __post_init__(self) -> None:
        self._set_words("values", np.float32)
        self._set_words("gains", np.float32)
        super().__post_init__()

    @property
    def bits(self) -> np.ndarray:
        """The hard decisions, (frames, n) uint8."""
        return (self.values < 0).view(np.uint8)

    @property
    def erased(self) -> np.ndarray:
        """A flag for each bit of which nothing is known, (frames, n)."""
        return self.gains == 0

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        # In training, a channel may be on for some batches and off for others.
        errors = any(batch.errors for batch in batches)
        return super().join([batch.replace(errors=errors) for batch in batches])

    def lose(self, lost: np.ndarray) -> Self:
        parts = lost if lost.ndim == 2 else lost[:, None]
        kept = (~parts).repeat(self.code.n // parts.shape[1], axis=1)
        values = np.where(kept, self.values, np.float32(0))
        return self.replace(values=values, gains=self.gains * kept)

    def layout(self) -> Layout:
        return super().layout() | {"errors": self.errors}

    def summary(self) -> Summary:
        erased = self.gains.size - int(np.count_nonzero(self.gains != 0))
        return super().summary() | {"share of bits erased": Ratio(erased, self.gains.size)}

    def view(self) -> View:
        return View(
            period=self.period,
            values=abs(self.values * self.gains) if self.errors else None,
            values_title="strength of each received bit",
            lost=self.gains == 0,
            lost_title="erased bits",
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Codewords(_OnChannel):
    """A stream with one codeword for each frame."""

    bits: np.ndarray
    """The bits of the codewords, (frames, n) uint8."""

    def __post_init__(self) -> None:
        self._set_words("bits", np.uint8)
        super().__post_init__()

    def symbols(self) -> np.ndarray:
        """Return the bits as BPSK symbols of unit energy, float32."""
        return np.subtract(1, 2 * self.bits, dtype=np.float32)

    def received(
        self, values: np.ndarray, gains: np.ndarray | None = None, reliability: float | None = None
    ) -> Received:
        """Return these values as a channel's output. With no `reliability`, it has no errors."""
        level = CERTAIN if reliability is None else min(reliability, CERTAIN)
        return Received(
            **self.heritage(),
            code=self.code,
            values=values,
            gains=np.ones_like(values) if gains is None else gains,
            reliability=np.full(len(self), level, np.float32),
            errors=reliability is not None,
        )

    def flipped(self, wrong: np.ndarray, reliability: float) -> Received:
        """Return a binary channel's output, given its errors and the ratio that each bit has."""
        sent = self.symbols()
        return self.received(np.where(wrong, -sent, sent), None, reliability)

    def delivered(self) -> Received:
        return self.received(self.symbols())

    def lose(self, lost: np.ndarray) -> Received:
        return self.delivered().lose(lost)
