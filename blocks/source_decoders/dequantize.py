"""Decoding with no source model."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..streams import Candidates, Features, Indices
from .output import as_features, feature_layout, quantizer_of, valid


class Dequantize(Block):
    """Decode each frame's likeliest index, and leave erased frames missing for a concealer.

    It takes a quantizer's indices or a channel decoder's candidates, and is the source decoder
    for a predictive quantizer. The predictor follows an erased frame's likeliest index too, which
    is more often right than wrong; it is frozen where there is none (λ = 0).

    With `weights: lambda` a frame has the weight γ = λ² (Bernard and Alwan, section 4.2). Indices
    that crossed no channel have λ = 1.
    """

    weights: Literal["none", "lambda"] = Field(
        "none", description="How far to trust a frame: fully, or by the decoder's λ²."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return feature_layout(inputs.get("candidates", {}))

    def process(self, candidates: Indices | Candidates) -> Features:
        if isinstance(candidates, Indices):
            best = candidates.indices
            erased = unknown = np.zeros(len(candidates), bool)
        else:
            best, erased = candidates.best(), candidates.erased
            unknown = erased & (candidates.reliability == 0)
        quantizer = quantizer_of(candidates)
        values = quantizer.decode(best, unknown, candidates.offsets)
        features = as_features(candidates, valid(values, quantizer.kind))
        if self.weights == "lambda" and isinstance(candidates, Candidates):
            features = features.replace(weights=candidates.reliability**2)
        return features.lose(erased)
