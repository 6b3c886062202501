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

    It takes a quantizer's indices or a channel decoder's candidates, and is the source decoder for
    a predictive quantizer. The predictor follows an erased frame's likeliest index too, which is
    more often right than wrong; it is frozen where there is none (λ = 0).

    With `weights: lambda` a frame has the weight γ = λ², as in section 4.2 of Bernard and Alwan,
    "Channel noise robustness for low-bitrate remote speech recognition". Indices that crossed no
    channel have λ = 1.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, JointGmm
        >>> from fadeline.blocks.quantizers import GmmQuantizer
        >>> from fadeline.blocks.source_decoders import Dequantize
        >>> source = JointGmm(np.ones(1), np.zeros((1, 2)), np.eye(2)[None])
        >>> sent = Features.of(("a",), np.array([0, 2]), np.c_[[2, -0.5]], 0.02, "plp")
        >>> candidates = GmmQuantizer(bits=2).process(sent, source).delivered()
        >>> doubted = candidates.replace(reliability=np.array([1, 0.5]))
        >>> decoded = Dequantize(weights="lambda").process(doubted)
        >>> decoded.values.astype(float).round(2).tolist(), decoded.weights.tolist()
        ([[1.99], [-0.55]], [[1.0], [0.25]])
    """

    weights: Literal["none", "lambda"] = Field(
        "none",
        description="The weight of a frame: none gives it full weight, and lambda gives it the "
        "decoder's λ².",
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
