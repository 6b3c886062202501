"""Mel-frequency cepstral coefficients."""

import numpy as np

from ..streams import Audio
from .cepstra import CepstralFrontEnd, liftered


def cosine_transform(cepstra: int, channels: int) -> np.ndarray:
    """The matrix from log energies to c0 ... cN. HTK scales c0 as it does the others."""
    angles = np.pi / channels * np.outer(np.arange(cepstra + 1), np.arange(channels) + 0.5)
    return (np.sqrt(2 / channels) * np.cos(angles)).astype(np.float32)


class Mfcc(CepstralFrontEnd):
    """Mel-frequency cepstra, as HTK's MFCC_0."""

    kind = "mfcc"

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        spectrum = np.log(self.energies(audio, starts))
        return liftered(cosine_transform(self.cepstra, self.channels) @ spectrum, self.lifter)
