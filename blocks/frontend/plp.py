"""Hermansky's perceptual linear prediction, on HTK's mel filter bank."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..errors import BadInput
from ..streams import Audio
from .cepstra import CepstralFrontEnd, liftered
from .lpc import levinson, lpc_cepstra


def equal_loudness(hz: np.ndarray) -> np.ndarray:
    """Return the ear's sensitivity to power at these frequencies.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.plp import equal_loudness
        >>> equal_loudness(np.array([400.0])).round(4).tolist()  # (1 / 2)² · 1.6 / 9.77
        [0.0409]
    """
    f2 = hz**2
    return (f2 / (f2 + 1.6e5)) ** 2 * (f2 + 1.44e6) / (f2 + 9.61e6)


def autocorrelation_transform(order: int, channels: int) -> np.ndarray:
    """Return the matrix from a power spectrum to r(0) ... r(order): an inverse Fourier transform.

    The channels lie evenly between 0 and π, and the outer two also stand for 0 and π themselves.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.plp import autocorrelation_transform
        >>> r = autocorrelation_transform(order=2, channels=5) @ np.ones(5)  # a flat spectrum
        >>> abs(r).round(3).tolist()
        [1.0, 0.0, 0.0]
    """
    angles = np.outer(np.arange(order + 1), np.linspace(0, np.pi, channels + 2))
    cosines = np.cos(angles) / (channels + 1)
    cosines[:, [1, -2]] += cosines[:, [0, -1]] / 2
    return cosines[:, 1:-1]


def plp_cepstra(a: np.ndarray, error: np.ndarray, cepstra: int, lifter: int) -> np.ndarray:
    """Return the features of an all-pole model, (cepstra + 1, frames).

    HTK's c0 is the log error.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.plp import plp_cepstra
        >>> a, error = np.array([[1], [-0.6]]), np.array([np.e])
        >>> plp_cepstra(a, error, cepstra=2, lifter=0).ravel().round(3).tolist()  # 0.6ⁿ / n, ln e
        [0.6, 0.18, 1.0]
    """
    return liftered(np.vstack([np.log(error), lpc_cepstra(a, cepstra)]), lifter)


class Plp(CepstralFrontEnd):
    """Compute cepstra by perceptual linear prediction, as HTK does for its kind PLP_0.

    The method is that of Hermansky, "Perceptual linear predictive (PLP) analysis of speech". It
    works on the mel filter bank of Young et al., "The HTK Book".
    """

    kind = "plp"

    order: int = Field(
        12, ge=1, le=255, description="The number of poles in the model of the spectrum."
    )
    compression: float = Field(
        0.33, gt=0, le=1, description="The exponent that turns energy into loudness."
    )

    @model_validator(mode="after")
    def _has_enough_channels(self) -> Self:
        if self.order > self.channels:
            raise BadInput(
                f"order must be at most channels ({self.channels}), but is {self.order}. "
                "Use a lower order or more channels."
            )
        return self

    def all_pole(self, audio: Audio, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each frame's model of the auditory spectrum, as `levinson` gives it."""
        sensitivity = equal_loudness(self.points(audio.rate)[1:-1, None]).astype(np.float32)
        # An exponential of a log is quicker than `**`.
        loudness = np.exp(self.compression * np.log(sensitivity * self.energies(audio, starts)))
        return levinson(autocorrelation_transform(self.order, self.channels) @ loudness)

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        return plp_cepstra(*self.all_pole(audio, starts), self.cepstra, self.lifter)
