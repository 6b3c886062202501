"""Vector quantization at a few bits a frame."""

from typing import Literal

import numpy as np
from pydantic import Field

from ...block import Block, Progress
from ...layout import Layout
from ...mathematics.whitening import whitening
from ...mixtures import fit_joint, successive_pairs
from ...streams import Features, Indices
from ..inputs import coded_layout, require_frames, require_quantizable
from .codebook import Codebook, as_codebook, encode, lloyd


class Vq(Block):
    """Quantize each frame to the nearest vector of a trained codebook.

    The codebook is trained by the generalized Lloyd algorithm of Linde, Buzo and Gray, "An
    algorithm for vector quantizer design". The distance `change` whitens the difference between
    successive frames, so that directions in which speech moves slowly count for more than those in
    which it moves fast. `whitened` whitens the frames themselves.

    With `feedback`, the sender adds a share of its last error to the next frame. Errors then tend
    to cancel over a few frames, and every index still has one fixed value. With `prediction` an
    index has no fixed value, and only `dequantize` can decode it.
    """

    # Feedback acts only in encoding: the codebook is trained without it.
    fit_ignores = ("feedback",)

    bits: int = Field(6, ge=1, le=10, description="The number of bits in a frame's index.")
    distance: Literal["change", "whitened", "euclidean"] = Field(
        "change", description="The distance by which the nearest vector is chosen."
    )
    prediction: float = Field(
        0.0, ge=0, lt=1, description="The share of the last decoded frame that predicts the next."
    )
    feedback: float = Field(
        0.0,
        ge=0,
        le=0.9,
        description="The share of a frame's error that is added to the next frame.",
    )
    clusters: int = Field(
        16,
        ge=1,
        le=1024,
        description="The number of Gaussians in the model that source decoders use.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return coded_layout(inputs.get("features", {}), self.bits, self.prediction > 0)

    def fit(self, features: Features, rng: np.random.Generator, progress: Progress) -> Codebook:
        require_frames(features, self.bits)
        seeding, mixing = rng.spawn(2)
        source = fit_joint(features, self.clusters, mixing, progress)
        require_quantizable(features, source.width)
        centre, transform = features.values.mean(axis=0, dtype=float), self._transform(features)
        z = (features.values - centre) @ transform
        vectors = lloyd(z, features.offsets, 2**self.bits, self.prediction, seeding, progress)
        indices, _ = encode(z, features.offsets, vectors.T.copy(), self.prediction, 0.0)
        return as_codebook(
            features.kind, source, centre, transform, vectors, indices, self.prediction
        )

    def process(self, features: Features, model: Codebook) -> Indices:
        require_quantizable(features, model.width)
        z = (features.values - model.centre) @ model.transform
        columns = model.vectors.T.copy()
        indices, _ = encode(z, features.offsets, columns, self.prediction, self.feedback)
        return Indices.of(features, model, indices)

    def _transform(self, features: Features) -> np.ndarray:
        if self.distance == "euclidean":
            return np.eye(features.width)
        x, y = np.hsplit(successive_pairs(features).astype(float), 2)
        return whitening(x - (y if self.distance == "change" else x.mean(axis=0)))
