"""The form in which cepstra leave a front end."""

import numpy as np
from pydantic import Field

from .mel import MelFrontEnd


def liftered(cepstra: np.ndarray, lifter: int) -> np.ndarray:
    """Reorder c0 ... cN, (N + 1, frames), as HTK's c1 ... cN, c0, and apply its sine lifter.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.cepstra import liftered
        >>> liftered(np.array([[5.0], [1.0]]), lifter=2).tolist()  # c1 gains 1 + sin(π / 2)
        [[2.0], [5.0]]
    """
    n = np.roll(np.arange(len(cepstra)), -1)
    gain = 1 + lifter / 2 * np.sin(np.pi * n / max(lifter, 1))
    return cepstra[n] * gain[:, None].astype(cepstra.dtype)


class CepstralFrontEnd(MelFrontEnd):
    """A front end whose features are c1 ... cN and then c0."""

    cepstra: int = Field(
        12, ge=1, le=255, description="The number of cepstra besides c0, which comes last."
    )
    lifter: int = Field(
        22,
        ge=0,
        description="The length L of the lifter, which multiplies cepstrum n by 1 + L/2 "
        "sin(πn/L). 0 turns it off.",
    )

    @property
    def width(self) -> int:
        return self.cepstra + 1
