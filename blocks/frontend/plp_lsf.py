"""The LSFs of a PLP model, which Bernard and Alwan send, and the way back to cepstra."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics.lsf import lpc_from_lsf, lsf_from_lpc, ordered
from ..streams import Audio, Features
from .mel import MelFrontEnd
from .plp import Plp, plp_cepstra


class PlpLsf(MelFrontEnd):
    """Compute a low-order PLP model's line spectral frequencies, in radians, and its log gain.

    The model is that of Hermansky, "Perceptual linear predictive (PLP) analysis of speech". Its
    LSFs are the features that are quantized and sent in Bernard and Alwan, "Channel noise
    robustness for low-bitrate remote speech recognition".
    """

    kind = "plp-lsf"

    order: int = Field(
        6, ge=1, le=40, description="The number of poles in the model of the spectrum."
    )
    compression: float = Field(
        0.33, gt=0, le=1, description="The exponent that turns energy into loudness."
    )

    @model_validator(mode="after")
    def _is_a_plp_model(self) -> Self:
        Plp(**dict(self))
        return self

    @property
    def width(self) -> int:
        return self.order + 1

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        a, error = Plp(**dict(self)).all_pole(audio, starts)
        return np.vstack([lsf_from_lpc(a).T, np.log(error)])


class LsfCepstra(Block):
    """Turn the frames of `plp_lsf` into PLP cepstra: one for each LSF, and then c0.

    The cepstra are those of Hermansky, "Perceptual linear predictive (PLP) analysis of speech". The
    LSFs are put in order first, so any decoded frame gives a stable model.
    """

    lifter: int = Field(
        22,
        ge=0,
        description="The length L of the lifter, which multiplies cepstrum n by 1 + L/2 "
        "sin(πn/L). 0 turns it off.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        features = inputs["features"]
        if (kind := features.get("kind", PlpLsf.kind)) != PlpLsf.kind:
            raise BadInput(
                f"the features must be of kind {PlpLsf.kind}, but are {kind}. "
                "Use the front end 'plp_lsf' or, for the LSFs of 'lsf', the block 'lsf_mfcc'."
            )
        return features | {"kind": "plp"}

    def process(self, features: Features) -> Features:
        self.layout({"features": features.layout()})
        lsf, log_gain = ordered(features.values[:, :-1]), features.values[:, -1]
        values = plp_cepstra(lpc_from_lsf(lsf), np.ones(len(lsf)), lsf.shape[1], self.lifter).T
        values[:, -1] = log_gain
        weights = features.weights
        if weights.shape[1] > 1:
            # Each cepstrum depends on every LSF.
            weights = weights.copy()
            weights[:, :-1] = weights[:, :-1].mean(axis=1, keepdims=True)
        values[~weights.any(axis=1)] = 0
        return features.replace(values=values, weights=weights, kind="plp")
