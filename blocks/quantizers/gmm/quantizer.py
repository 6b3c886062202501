"""The fixed-rate, memoryless quantizer of Subramaniam et al., section 3.1."""

import numpy as np
from pydantic import Field

from ...block import Block, Progress
from ...layout import Layout
from ...mixtures import fit_joint
from ...streams import Features, Indices, JointGmm
from ..inputs import coded_layout, require_quantizable
from .companders import design
from .search import encode


class GmmQuantizer(Block):
    """Quantize each frame at a fixed rate, with a Gaussian mixture in place of a codebook.

    Each cluster has a share of the indices, and spends it on a grid along its own axes. A frame
    takes the cluster that gives the least spectral distortion, or for features other than LSFs
    the least squared error. Only clusters whose weighted error is near the least have their
    spectra compared. A few indices stay unused, and no axis has more than 1,024 levels.

    Training fits the joint density of successive frames, which source decoders use too.
    Changing `bits` needs no new training.

    This is the quantizer of section 3.1 of Subramaniam, Gardner and Rao, "Joint source-channel
    decoding of speech spectrum parameters over erasure channels using Gaussian mixture models". By
    their eq. 17, cluster i has a share of the indices in proportion to

        (α_i λ_i)^(d / (d + 2))

    where α_i is its weight, λ_i is the geometric mean of its variances along its axes, and d is the
    number of features. They take the method from Subramaniam and Rao, "Speech LSF quantization with
    rate-independent complexity, bit-scalability and learning".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, JointGmm
        >>> from fadeline.blocks.quantizers import GmmQuantizer
        >>> source = JointGmm(np.ones(1), np.zeros((1, 2)), np.eye(2)[None])  # a unit Gaussian
        >>> sent = Features.of(("a",), np.array([0, 3]), np.c_[[-3, 0.1, 1.5]], 0.02, "plp")
        >>> coded = GmmQuantizer(bits=2).process(sent, source)
        >>> coded.indices.tolist()
        [0, 2, 3]
        >>> coded.quantizer.points(np.arange(4)).round(2).tolist()  # √3 Φ⁻¹ of 1/8, 3/8, 5/8, 7/8
        [[-1.99], [-0.55], [0.55], [1.99]]
    """

    fit_ignores = ("bits",)

    # Cells are counted in double precision, which holds whole numbers up to 2^53.
    bits: int = Field(24, ge=1, le=52, description="The number of bits in a frame's index.")
    clusters: int = Field(32, ge=1, le=1024, description="The number of Gaussians in the mixture.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return coded_layout(inputs.get("features", {}), self.bits)

    def fit(self, features: Features, rng: np.random.Generator, progress: Progress) -> JointGmm:
        return fit_joint(features, self.clusters, rng, progress)

    def process(self, features: Features, model: JointGmm) -> Indices:
        require_quantizable(features, model.width)
        quantizer = design(model, self.bits, features.kind)
        return Indices.of(features, quantizer, encode(quantizer, features.values))
