"""Learning the joint density of successive frames."""

import numpy as np

from ..block import Progress
from ..errors import BadInput
from ..streams import Features, JointGmm
from .em import fit_mixture


def successive_pairs(features: Features) -> np.ndarray:
    """Return each frame X and then the frame Y sent before it, if both arrived: (pairs, 2d).

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.mixtures import successive_pairs
        >>> two = Features.of(("a", "b"), np.array([0, 3, 5]), np.c_[[1, 2, 3, 7, 8]], 0.01, "plp")
        >>> successive_pairs(two).tolist()  # no pair spans two utterances
        [[2.0, 1.0], [3.0, 2.0], [8.0, 7.0]]
    """
    follows = (features.position[1:] > 0) & (np.diff(features.numbers) == 1)
    follows &= ~features.missing[1:] & ~features.missing[:-1]
    return np.hstack([features.values[1:][follows], features.values[:-1][follows]])


def fit_joint(
    features: Features, clusters: int, rng: np.random.Generator, progress: Progress = iter
) -> JointGmm:
    """Fit a mixture to the joint density of successive frames, by expectation-maximization.

    This is the source model in eq. 1 to 3 of Subramaniam, Gardner and Rao, "Joint source-channel
    decoding of speech spectrum parameters over erasure channels using Gaussian mixture models".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.mixtures import fit_joint
        >>> features = Features.of(("a",), np.array([0, 5]), np.c_[[0, 2, 2, 0, 4]], 0.01, "plp")
        >>> joint = fit_joint(features, clusters=1, rng=np.random.default_rng(0))
        >>> joint.means.round(3).tolist()  # the means of the last four frames and the first four
        [[2.0, 1.0]]
    """
    pairs = successive_pairs(features)
    # Fewer points than this cannot span a cluster's covariance.
    each = pairs.shape[1] + 1
    if len(pairs) < clusters * each:
        fewer = f", or set clusters to at most {len(pairs) // each}" if len(pairs) >= each else ""
        raise BadInput(
            f"too few frames for {clusters} clusters: {features.width} features need "
            f"{clusters * each:,} pairs of successive frames ({each} a cluster), but the training "
            f"speech has {len(pairs):,}. Train on more speech{fewer}."
        )
    if not np.isfinite(pairs).all():
        raise BadInput(
            f"the training features ({features.kind}) must be finite, but some are NaN or "
            "infinite. Check the block that made them."
        )
    return JointGmm(*fit_mixture(pairs, clusters, rng, progress))
