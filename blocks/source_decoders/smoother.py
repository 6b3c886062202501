"""A source decoder that also uses the frames that follow."""

from itertools import pairwise

import numpy as np
from pydantic import Field

from ..block import Progress
from ..mixtures import fit_joint, moments
from ..streams import Candidates, Features, JointGmm, Stream
from .adaptation import adapt_to_speaker
from .decoders import ModelDecoder, informative
from .dequantize import Dequantize
from .estimates import cells
from .output import mixture_of, quantizer_of, valid
from .tables import tables_of
from .trellis import posteriors

COARSE_BITS = 16
"""The most bits at which the quantizer's own density is used: its points are too few to fit one."""
FRAMES_A_CLUSTER = 1000


class Smoother(ModelDecoder):
    """Average the candidates by their probability given the earlier lists, and some later ones.

    This is Fadeline's extension of the MMSE decoder of Subramaniam, Gardner and Rao, "Joint
    source-channel decoding of speech spectrum parameters over erasure channels using Gaussian
    mixture models", by the forward-backward algorithm. Where `mmse` trusts its last output, this
    block keeps each of the last frame's candidates with its probability, so with no lookahead it is
    the exact forward filter. It learns its own mixture of quantized frames, unless they are too
    coarse or too few. A frame with no list is interpolated, and the frames on its two sides do not
    inform each other.

    With the whole utterance to wait for, it also favours candidates that are like the speaker's
    other frames.
    """

    lookahead: int | None = Field(
        None,
        ge=0,
        description="The number of later frames to wait for. By default it waits for the whole "
        "utterance.",
    )
    beam: int = Field(
        32,
        ge=1,
        le=256,
        description="The greatest number of candidates that are kept for a frame. The likeliest "
        "are kept.",
    )
    clusters: int = Field(
        64, ge=1, le=1024, description="The greatest number of Gaussians in the mixture."
    )

    fit_ignores = ("lookahead", "beam")

    def fit(self, candidates: Candidates, rng: np.random.Generator, progress: Progress) -> JointGmm:
        self.layout({"candidates": candidates.layout()})
        quantizer = quantizer_of(candidates)
        clusters = min(self.clusters, int((~candidates.erased).sum()) // FRAMES_A_CLUSTER)
        if quantizer.bits <= COARSE_BITS or clusters < min(self.clusters, 16):
            return mixture_of(quantizer)
        return fit_joint(Dequantize().process(candidates), clusters, rng, progress)

    def process(self, candidates: Candidates, model: JointGmm) -> Features:
        self.layout({"candidates": candidates.layout()})
        lookahead = len(candidates) if self.lookahead is None else self.lookahead
        values = self._means(candidates, model, min(lookahead, len(candidates)))
        if (empty := candidates.lists.sizes == 0).any():
            # The frame that ends a gap must not bring in what lies beyond the gap's own lookahead.
            ahead = self._means(candidates, model, 0) if self.lookahead else values
            values[empty] = _interpolate_gaps(candidates, empty, values, ahead, model, lookahead)
        values = valid(values, quantizer_of(candidates).kind)
        return self._finish(candidates, values, informative(candidates))

    def _means(self, candidates: Candidates, model: JointGmm, lookahead: int) -> np.ndarray:
        quantizer, lists, tables = quantizer_of(candidates), candidates.lists, tables_of(model)
        values = np.zeros((len(candidates), quantizer.width))
        for first, end in pairwise(candidates.offsets):
            own = slice(lists.bounds[first], lists.bounds[end])
            bounds = lists.bounds[first : end + 1] - own.start
            points, log_volumes = cells(quantizer, lists.indices[own])
            known = np.add(log_volumes, lists.log_likelihoods[own], dtype=float)
            shares = posteriors(bounds, points, known, tables, lookahead, self.beam)
            values[first:end] = _averages(shares, points, bounds)
            if self.lookahead is None:
                shares = adapt_to_speaker(shares, points, bounds, values[first:end], model)
                values[first:end] = _averages(shares, points, bounds)
        return values


def _averages(shares: np.ndarray, points: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    held = np.flatnonzero(shares)
    frames = Stream(ids=("",) * (len(bounds) - 1), offsets=np.searchsorted(held, bounds))
    return frames.sums(shares[held, None] * points[held])


def _interpolate_gaps(
    stream: Stream,
    empty: np.ndarray,
    behind: np.ndarray,
    ahead: np.ndarray,
    model: JointGmm,
    lookahead: int,
) -> np.ndarray:
    """Return each feature's mean between two known frames, taking it as a first-order process."""
    both, c = moments(model)
    d = len(both) // 2
    mean, rho = both[:d], (c.diagonal(d) / c.diagonal()[d:]).clip(0, 0.999)
    rows = np.flatnonzero(empty)
    before, after = (side[rows] for side in stream.nearest(~empty))
    a = rho ** (rows - before)[:, None] * (before >= 0)[:, None]
    b = rho ** abs(after - rows)[:, None] * ((after >= 0) & (after - rows <= lookahead))[:, None]
    deviations = a * (1 - b**2) * (behind[before] - mean) + b * (1 - a**2) * (ahead[after] - mean)
    return mean + deviations / (1 - (a * b) ** 2)
