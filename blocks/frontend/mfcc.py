"""Mel-frequency cepstral coefficients."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ..errors import BadInput
from ..streams import Audio
from .cepstra import CepstralFrontEnd, liftered


def cosine_transform(cepstra: int, channels: int) -> np.ndarray:
    """The matrix from log energies to c0 ... cN. HTK scales c0 as it does the others."""
    angles = np.pi / channels * np.outer(np.arange(cepstra + 1), np.arange(channels) + 0.5)
    return (np.sqrt(2 / channels) * np.cos(angles)).astype(np.float32)


class Mfcc(CepstralFrontEnd):
    """Mel-frequency cepstra, as HTK's MFCC_0."""

    kind = "mfcc"

    @model_validator(mode="after")
    def _has_enough_channels(self) -> Self:
        if self.cepstra >= self.channels:
            raise BadInput(
                f"cepstra must be less than channels ({self.channels}), but is {self.cepstra}. "
                "Use fewer cepstra or more channels."
            )
        return self

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        spectrum = np.log(self.energies(audio, starts))
        return liftered(cosine_transform(self.cepstra, self.channels) @ spectrum, self.lifter)
