"""Soft decisions, and the λ-soft decoding of Bernard and Alwan, section 2."""

from typing import Literal

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..streams import Candidates, Lists, Received
from .nearest import Nearest, enumerate_nearest, reliability, require_enumerable
from .ordered_statistics import ordered_nearest

_RULED_OUT = -200.0
"""The log likelihood ratio below which no source model would choose a candidate."""


class LambdaDecoder(Block):
    """A decoder that finds the nearest codewords, and erases a frame whose λ is below τ."""

    tau: float = Field(
        0,
        ge=0,
        le=1,
        description="The threshold τ. A frame whose reliability λ is below it is erased.",
    )
    distance: Literal["faded", "unfaded"] = Field(
        "faded", description="Whether D, the distance that scales λ, includes the gains."
    )
    candidates: int = Field(
        4, ge=1, le=256, description="The greatest number of indices that are listed for a frame."
    )

    keeps_layout = True

    def nearest(self, evidence: np.ndarray, received: Received, ranks: int) -> Nearest:
        """Return the best `ranks` codewords of each frame."""
        raise NotImplementedError

    def process(self, received: Received) -> Candidates:
        evidence = received.gains * received.values
        nearest = self.nearest(evidence, received, max(2, self.candidates))
        lambdas = reliability(nearest, received, faded=self.distance == "faded")
        lists = Lists(
            *_list_fields(*nearest, received.reliability, received.gains, self.candidates)
        )
        listed = lists.sizes > 0
        return Candidates(
            **received.heritage(),
            lists=lists,
            erased=(lambdas < self.tau) | ~listed,
            reliability=lambdas * listed,
        )


@numba.njit(cache=True, nogil=True)
def _list_fields(
    indices: np.ndarray, correlations: np.ndarray, scale: np.ndarray, gains: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the fields of Lists. A frame of which no bit arrived gets an empty list."""
    bounds, end = np.zeros(len(gains) + 1, np.int64), 0
    kept, likelihoods = (
        np.empty(most * len(gains), np.int64),
        np.empty(most * len(gains), np.float32),
    )
    for t in range(len(gains)):
        if gains[t, 0] > 0 or gains[t].any():
            for rank in range(most):
                kept[end] = indices[rank, t]
                likelihoods[end] = (correlations[rank, t] - correlations[0, t]) * scale[t] / 2
                end += likelihoods[end] > _RULED_OUT
        bounds[t + 1] = end
    return bounds, kept[:end], likelihoods[:end]


class SoftDecoder(LambdaDecoder):
    """Decode to the likeliest codeword; with τ above 0, this is λ-soft decoding.

    It tries every codeword, and lists the best few with their likelihoods. It needs the gains, but
    not the noise level. A frame is erased if λ < τ, where λ is eq. 3 of Bernard and Alwan, "Channel
    noise robustness for low-bitrate remote speech recognition", clipped to 1:

        λ = (d_2 - d_1) / D

    D is the distance between the two nearest codewords. The received word is projected onto the
    line through them, and d_1 and d_2 are the distances from there to the nearest and the second
    nearest.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Indices
        >>> from fadeline.blocks.channel_decoders import SoftDecoder
        >>> from fadeline.blocks.codes import LinearCode
        >>> frames = dict(ids=("a",), offsets=np.array([0, 2]), period=0.02, quantizer=None)
        >>> sent = Indices(**frames, k=1, indices=np.array([0, 0]))
        >>> words = LinearCode(generator=["11"]).process(sent)
        >>> received = words.received(np.array([[1, 0.5], [0.5, -0.25]]), reliability=4)
        >>> decoded = SoftDecoder(tau=0.16).process(received)
        >>> decoded.reliability.tolist(), decoded.erased.tolist()
        ([0.75, 0.125], [False, True])
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_enumerable(inputs["received"])
        return inputs["received"]

    def nearest(self, evidence: np.ndarray, received: Received, ranks: int) -> Nearest:
        return enumerate_nearest(evidence, received, ranks)


class OsdDecoder(LambdaDecoder):
    """List likely codewords by ordered statistics, for codes too long for `soft_decoder`.

    The method is that of Fossorier and Lin, "Soft-decision decoding of linear block codes based on
    ordered statistics". It keeps the k most reliable independent bits, tries every way of flipping
    up to `order` of them, and lists the best words found. The reliability λ and its threshold τ are
    those of `soft_decoder`, and apply to the best two of those words.
    """

    order: int = Field(
        2, ge=1, le=2, description="The greatest number of reliable bits that are flipped at once."
    )

    def nearest(self, evidence: np.ndarray, received: Received, ranks: int) -> Nearest:
        return ordered_nearest(evidence, received, ranks, self.order)
