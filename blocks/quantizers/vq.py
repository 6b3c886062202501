"""Vector quantization at a few bits a frame."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..block import Block, Progress
from ..concealment.decorrelate import whitening
from ..errors import BadInput
from ..layout import Layout
from ..mixtures import Mixture, fit_joint, marginal, successive_pairs
from ..streams import Features, Indices, JointGmm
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
        return coded_layout(inputs.get("features", {}), self.bits, self.prediction > 0)

    def fit(self, features: Features, rng: np.random.Generator, progress: Progress) -> Codebook:
        require_frames(features, self.bits)
        seeding, mixing = rng.spawn(2)
        source = fit_joint(features, self.clusters, mixing, progress)
        require_quantizable(features, source)
        centre, transform = features.values.mean(axis=0, dtype=float), self._transform(features)
        z = (features.values - centre) @ transform
        vectors = lloyd(z, features.offsets, 2**self.bits, self.prediction, seeding, progress)
        indices, _ = encode(z, features.offsets, vectors.T.copy(), self.prediction, 0.0)
        return as_codebook(
            features.kind, source, centre, transform, vectors, indices, self.prediction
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


def coded_layout(features: Layout, bits: int, predictive: bool) -> Layout:
    """The layout of the indices that stand for these features."""
    known = {fact: features[fact] for fact in ("period", "width", "kind") if fact in features}
    return known | {"k": bits, "quantized": True, "predictive": predictive}


def require_frames(features: Features, bits: int) -> None:
    """Refuse to design more vectors than there are frames."""
    if len(features) < 2**bits:
        raise BadInput(
            f"a codebook of {bits} bits needs at least {2**bits} training frames, but there "
            f"are {len(features)}. Train on more speech, or use fewer bits."
        )


def as_codebook(
    kind: str,
    source: JointGmm,
    centre: np.ndarray,
    transform: np.ndarray,
    vectors: np.ndarray,
    indices: np.ndarray,
    prediction: float,
) -> Codebook:
    """With the shares and volumes that suit `indices`, which the training frames chose."""
    size, width = vectors.shape
    shares = (np.bincount(indices, minlength=size) + 1) / (len(indices) + size)
    # Cells are too large for the density to be flat in them. With this volume, density times
    # volume is the cell's probability all the same, as eq. 12 of Subramaniam et al. intends.
    points = vectors @ np.linalg.inv(transform) + centre
    return Codebook(
        bits=size.bit_length() - 1,
        size=size,
        width=width,
        kind=kind,
        source=source,
        predictive=prediction > 0,
        centre=centre,
        transform=transform,
        vectors=vectors,
        shares=shares,
        volumes=np.log(shares) - _log_density(marginal(source), points),
        prediction=prediction,
    )


def _log_density(mixture: Mixture, points: np.ndarray) -> np.ndarray:
    """Up to a constant."""
    roots = np.linalg.cholesky(mixture.covariances)
    white = np.linalg.solve(roots, (points - mixture.means[:, None]).mT)
    with np.errstate(divide="ignore"):
        peaks = np.log(mixture.weights) - np.log(np.linalg.diagonal(roots)).sum(axis=1)
    return np.logaddexp.reduce(peaks[:, None] - (white**2).sum(axis=1) / 2)
