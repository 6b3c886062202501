"""Vector quantization at a few bits a frame."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..block import Block, Progress
from ..concealment.decorrelate import whitening
from ..errors import BadInput
from ..layout import Layout
from ..mixtures import Mixture, fit_joint, marginal, successive_pairs
from ..streams import Features, Indices
from .codebook import Codebook, encode, lloyd
from .gmm import require_quantizable


class Vq(Block):
    """Quantize each frame to the nearest vector of a trained codebook.

    The distance `change` whitens the difference between successive frames, so that directions
    in which speech moves slowly count for more than those in which it flickers. `whitened`
    whitens the frames themselves.

    With `feedback`, the sender adds a share of its last error to the next frame. Errors then
    tend to cancel over a few frames, and every index still has one fixed value. With
    `prediction` an index has none, and only `dequantize` can decode it.
    """

    # A codebook trained with feedback in the loop recognizes worse.
    fit_ignores = ("feedback",)

    bits: int = Field(6, ge=1, le=10, description="Bits in a frame's index.")
    distance: Literal["change", "whitened", "euclidean"] = Field(
        "change", description="What nearest means."
    )
    prediction: float = Field(
        0.0, ge=0, lt=1, description="Share of the last decoded frame that predicts the next."
    )
    feedback: float = Field(
        0.0, ge=0, le=0.9, description="Share of the last error that is added to the next frame."
    )
    clusters: int = Field(
        16, ge=1, le=1024, description="Gaussians in the model that source decoders use."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        features = inputs.get("features", {})
        known = {fact: features[fact] for fact in ("period", "width", "kind") if fact in features}
        return known | {"k": self.bits, "quantized": True, "predictive": self.prediction > 0}

    def fit(self, features: Features, rng: np.random.Generator, progress: Progress) -> Codebook:
        if len(features) < (size := 2**self.bits):
            raise BadInput(
                f"a codebook of {self.bits} bits needs at least {size} training frames, but there "
                f"are {len(features)}. Train on more speech, or use fewer bits."
            )
        seeding, mixing = rng.spawn(2)
        source = fit_joint(features, self.clusters, mixing, progress)
        require_quantizable(features, source)
        centre, transform = features.values.mean(axis=0, dtype=float), self._transform(features)
        z = (features.values - centre) @ transform
        vectors = lloyd(z, features.offsets, size, self.prediction, seeding, progress)
        indices, _ = encode(z, features.offsets, vectors.T.copy(), self.prediction, 0.0)
        shares = (np.bincount(indices, minlength=size) + 1) / (len(z) + size)
        # Cells are too large for the density to be flat in them. With this volume, density times
        # volume is the cell's probability all the same, as eq. 12 of Subramaniam et al. intends.
        points = vectors @ np.linalg.inv(transform) + centre
        return Codebook(
            bits=self.bits,
            size=size,
            width=features.width,
            kind=features.kind,
            source=source,
            predictive=self.prediction > 0,
            centre=centre,
            transform=transform,
            vectors=vectors,
            shares=shares,
            volumes=np.log(shares) - _log_density(marginal(source), points),
            prediction=self.prediction,
        )

    def process(self, features: Features, model: Codebook) -> Indices:
        require_quantizable(features, model.source)
        z = (features.values - model.centre) @ model.transform
        columns = model.vectors.T.copy()
        return Indices(
            ids=features.ids,
            offsets=features.offsets,
            k=self.bits,
            period=features.period,
            quantizer=model,
            indices=encode(z, features.offsets, columns, self.prediction, self.feedback)[0],
        )

    def _transform(self, features: Features) -> np.ndarray:
        if self.distance == "euclidean":
            return np.eye(features.width)
        x, y = np.hsplit(successive_pairs(features).astype(float), 2)
        return whitening(x - (y if self.distance == "change" else x.mean(axis=0)))


def _log_density(mixture: Mixture, points: np.ndarray) -> np.ndarray:
    """Up to a constant."""
    roots = np.linalg.cholesky(mixture.covariances)
    white = np.linalg.solve(roots, (points - mixture.means[:, None]).mT)
    with np.errstate(divide="ignore"):
        peaks = np.log(mixture.weights) - np.log(np.linalg.diagonal(roots)).sum(axis=1)
    return np.logaddexp.reduce(peaks[:, None] - (white**2).sum(axis=1) / 2)
