"""A channel that models a whole link by the errors and erasures that its decoder leaves."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Channel
from ..streams import Candidates, Indices
from .loss import Probability


class IndexErrors(Channel):
    """Replace some indices by other ones unnoticed, and declare some frames erased.

    This stands for a whole link with its channel decoder. It tests the premise of Bernard and
    Alwan, "Channel noise robustness for low-bitrate remote speech recognition", that errors harm
    recognition more than erasures do.
    """

    undetected: Probability = Field(
        0, description="The share of frames that get a random wrong index."
    )
    erased: Probability = Field(0, description="The share of frames that are erased.")

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.undetected + self.erased > 1:
            raise ValueError("undetected and erased must add up to at most 1")
        return self

    def process(self, indices: Indices, rng: np.random.Generator) -> Candidates:
        uniform = rng.random(len(indices))
        shift = rng.integers(1, max(indices.size, 2), len(indices)) * (uniform < self.undetected)
        return Candidates.decided(
            indices, (indices.indices + shift) % indices.size, uniform >= 1 - self.erased
        )
