"""Split vector quantization: several small codebooks for one frame."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from ...block import Block, Progress
from ...errors import BadInput
from ...layout import Layout
from ...streams import Features, Indices
from ...streams.coded import MAX_BITS
from ...streams.quantizer import SplitQuantizer
from ..inputs import coded_layout, require_frames, require_quantizable
from .codebook import encode, lloyd


class SplitVq(Block):
    """Quantize each pair of features with its own trained codebook.

    The default is in the style of ETSI ES 201 108, "Distributed speech recognition; Front-end
    feature extraction algorithm; Compression algorithms". It spends 6 bits on each pair from c1 to
    c12, and 8 on the level, which makes 44. The last index takes the one or two features that are
    left.
    """

    bits: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(
        (6, 6, 6, 6, 6, 6, 8), min_length=1, description="The number of bits in each pair's index."
    )

    @model_validator(mode="after")
    def _fits_one_index(self) -> Self:
        if sum(self.bits) > MAX_BITS:
            raise ValueError(f"bits add up to {sum(self.bits)}, and the limit is {MAX_BITS}")
        return self

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        features = inputs["features"]
        if (width := features.get("width")) and (width + 1) // 2 != len(self.bits):
            raise BadInput(
                f"{width} features make {(width + 1) // 2} indices, but bits has {len(self.bits)}."
            )
        return coded_layout(features, sum(self.bits), mixture=False) | {"split": True}

    def fit(
        self, features: Features, rng: np.random.Generator, progress: Progress
    ) -> SplitQuantizer:
        require_frames(features, max(self.bits))
        require_quantizable(features, features.width)
        pairs = _pairs(features)
        codebooks = (
            lloyd(pairs[part], features.offsets, 2 ** self.bits[part], 0.0, rng).astype(np.float32)
            for part in progress(range(len(pairs)))
        )
        return SplitQuantizer(
            bits=sum(self.bits),
            size=2 ** sum(self.bits),
            width=features.width,
            kind=features.kind,
            codebooks=tuple(codebooks),
        )

    def process(self, features: Features, model: SplitQuantizer) -> Indices:
        require_quantizable(features, model.width)
        indices = np.zeros(len(features), np.int64)
        for pair, codebook in zip(_pairs(features), model.codebooks, strict=True):
            own, _ = encode(
                pair, features.offsets, np.array(codebook.T, float, order="C"), 0.0, 0.0
            )
            indices = indices * len(codebook) + own
        return Indices.of(features, model, indices)


def _pairs(features: Features) -> list[np.ndarray]:
    return [features.values[:, k : k + 2].astype(float) for k in range(0, features.width, 2)]
