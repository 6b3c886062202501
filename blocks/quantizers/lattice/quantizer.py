"""A fixed-rate, memoryless lattice quantizer, which can replace that of Subramaniam et al."""

import numpy as np
from pydantic import Field

from ...block import Block, Progress
from ...errors import BadInput
from ...layout import Layout
from ...mixtures import Gaussians, Mixture, fit_joint
from ...mixtures.em import fit_mixture
from ...streams import Features, Indices
from ..inputs import coded_layout, require_quantizable
from .lattices import Clusters, design
from .search import encode
from .warping import error_roots, warp

MOST_BITS_EACH = 8
TRAINING_NOISE = 0.04
"""The noise added in training to allow for other speakers, as a share of the frames' covariance."""

_METRIC_FRAMES = 16384


class LatticeQuantizer(Block):
    """Quantize each frame at a fixed rate, with a lattice in each cluster of a mixture.

    It can replace `gmm_quantizer`, with less distortion and a slower search. Each cluster's share
    of the indices numbers the points of a D+ lattice in an ellipsoid, scaled so that a step in any
    direction does the same harm. A frame takes the nearby point of least spectral distortion, or
    for features other than LSFs the least squared error. A few indices stay unused.

    Training also fits the joint density of successive frames, for the source decoders.
    Changing `bits` needs no new training.

    The method is Fadeline's own. It keeps the mixture of Subramaniam, Gardner and Rao, "Joint
    source-channel decoding of speech spectrum parameters over erasure channels using Gaussian
    mixture models". D+ is described in Conway and Sloane, "Sphere Packings, Lattices and Groups".
    """

    fit_ignores = ("bits",)

    # Points are counted in double precision, which holds whole numbers up to 2^53.
    bits: int = Field(
        24, ge=1, le=52, description="The number of bits in an index, at most 8 for each feature."
    )
    clusters: int = Field(32, ge=1, le=1024, description="The number of Gaussians in each mixture.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        width = inputs.get("features", {}).get("width")
        if width and self.bits > MOST_BITS_EACH * width:
            raise BadInput(
                f"the lattice takes at most {MOST_BITS_EACH} bits a feature, but has {self.bits} "
                f"for {width}. Set bits to at most {MOST_BITS_EACH * width}, "
                "or use 'gmm_quantizer'."
            )
        return coded_layout(inputs.get("features", {}), self.bits)

    def fit(self, features: Features, rng: np.random.Generator, progress: Progress) -> Clusters:
        source = fit_joint(features, self.clusters, rng, progress)
        require_quantizable(features, source.width)
        x = rng.permutation(features.values)
        y = warp(x, features.kind)
        noisy = y + np.sqrt(TRAINING_NOISE) * rng.permutation(y - y.mean(axis=0))
        mixture = fit_mixture(noisy, self.clusters, rng, progress)
        return Clusters(source, mixture, _metrics(mixture, x[:_METRIC_FRAMES], features.kind))

    def process(self, features: Features, model: Clusters) -> Indices:
        self.layout({"features": features.layout()})
        require_quantizable(features, model.source.width)
        quantizer = design(model, self.bits, features.kind)
        return Indices.of(features, quantizer, encode(quantizer, features.values))


def _metrics(mixture: Mixture, x: np.ndarray, kind: str) -> np.ndarray:
    """Return each cluster's sensitivity matrix: its frames' mean shape, at their mean log size."""
    terms = Gaussians(mixture).log_terms(warp(x, kind)).astype(np.float64)
    shares = np.exp(np.maximum(terms - terms.max(axis=0), -40))
    shares /= shares.sum(axis=0)
    shares /= shares.sum(axis=1, keepdims=True)
    roots = error_roots(x, kind)
    log_sizes = 2 * np.linalg.slogdet(roots).logabsdet / x.shape[1]
    shapes = roots.mT @ roots / np.exp(log_sizes)[:, None, None]
    return np.tensordot(shares, shapes, 1) * np.exp(shares @ log_sizes)[:, None, None]
