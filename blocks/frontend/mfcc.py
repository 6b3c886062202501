"""Mel-frequency cepstral coefficients."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ..errors import BadInput
from ..mathematics.cosine import cosine_transform
from ..streams import Audio
from .cepstra import CepstralFrontEnd, liftered


class Mfcc(CepstralFrontEnd):
    """Compute mel-frequency cepstra, as HTK does for its kind MFCC_0.

    The method is that of Davis and Mermelstein, "Comparison of parametric representations for
    monosyllabic word recognition in continuously spoken sentences". The filters, the scaling and
    the order of the coefficients follow Young et al., "The HTK Book".
    """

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
