"""Bit errors that come in bursts, from a model or from a recording."""

from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..errors import BadInput
from ..layout import Layout
from .binary import FlippingChannel
from .gilbert import Gilbert
from .loss import Probability
from .trace_g192 import BIT_ERRORS
from .traces import looped, read_trace


class BurstErrors(FlippingChannel):
    """Flip bits in bursts: the Gilbert-Elliott channel, whose state may change at every bit.

    The model is that of Gilbert, "Capacity of a burst-noise channel", and Elliott, "Estimates of
    error rates for codes on burst-noise channels". Bursts last 1 / p_bg bits on average, and the
    gaps between them 1 / p_gb. The receiver does not know the state.
    """

    p_gb: float = Field(
        gt=0, le=1, description="The probability of going from the good state to the bad."
    )
    p_bg: float = Field(
        gt=0, le=1, description="The probability of going from the bad state to the good."
    )
    p_good: Probability = Field(0, description="The probability of an error in the good state.")
    p_bad: Probability = Field(description="The probability of an error in the bad state.")

    @model_validator(mode="after")
    def _is_mostly_right(self) -> Self:
        if self.error_rate > 0.5:
            raise ValueError(
                f"the mean error rate is {self.error_rate:.3g}, and may be 0.5 at most"
            )
        return self

    @property
    def error_rate(self) -> float:
        return (self.p_bg * self.p_good + self.p_gb * self.p_bad) / (self.p_gb + self.p_bg)

    def flips(self, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return Gilbert(**dict(self)).draw(bits, rng)


class ErrorPattern(FlippingChannel):
    """Flip bits as a recorded pattern says.

    Each utterance starts at its own random place in the pattern. The receiver knows only the
    pattern's mean error rate. The file is text, or has a format of ITU-T G.192, "A common digital
    parallel interface for speech standardisation activities".
    """

    file: Path = Field(
        description="A file of bit errors: an ITU-T G.192 pattern, or text with 1 for each error."
    )
    format: Literal["auto", "compact", "wrapped"] = Field(
        "auto",
        description="The file's format. compact is G.192's compact form, wrapped is text with "
        "several bits on each line, and auto detects the other formats.",
    )

    @cached_property
    def _errors(self) -> np.ndarray:
        return read_trace(self.file, self.format, marks=BIT_ERRORS)

    @cached_property
    def error_rate(self) -> float:
        return float(self._errors.mean())

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if self.error_rate > 0.5:
            raise BadInput(f"{self.file}: flips more than half of the bits. Is it inverted?")
        return super().layout(inputs)

    def flips(self, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return looped(self._errors, rng.integers(len(self._errors), size=len(bits)), bits)
