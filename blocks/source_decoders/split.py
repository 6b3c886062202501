"""Soft decoding of each index of a split quantizer, with the source's memory."""

import numba
import numpy as np

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics.binary_codes import from_bits, to_bits
from ..streams import Candidates, Coded, Features, SoftBits
from ..streams.bits import layout_of_content
from ..streams.quantizer import SplitQuantizer
from .output import as_features, feature_layout, valid

_SURE = 50.0
"""No bit's ratio counts for more than this, which already leaves no doubt."""
_MODEL_FRAMES = 30
"""A Gaussian model of the transitions counts as this many frames after each index."""


class SplitMmse(Block):
    """Estimate each pair of features by its mean, given all the soft bits of its own index.

    Each index of `split_vq` is taken as a Markov chain, whose transitions are learnt, and the
    forward-backward algorithm gives its probabilities in each frame. A feature's weight is the
    share of its variance that is explained. If the input is Candidates, as after lost packets, each
    frame counts as either certain or erased.

    The idea is that of Fingscheidt and Vary, "Softbit speech decoding: a new approach to error
    concealment".
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        coded = layout_of_content(inputs["bits"])
        if coded.get("quantized") and not coded.get("split"):
            raise BadInput("this decoder needs the indices of 'split_vq'. Use 'smoother'.")
        return feature_layout(coded)

    def fit(self, bits: SoftBits | Candidates) -> list[np.ndarray]:
        frames, llrs, quantizer = _unpacked(bits)
        known = llrs.all(axis=1)
        follows = (frames.position > 0) & known & np.roll(known, 1)
        if follows.sum() < 2:
            raise BadInput("the training speech has no successive frames to learn from.")
        indices = quantizer.parts(from_bits(llrs < 0))
        return [
            _transitions(np.roll(own, 1)[follows], own[follows], codebook)
            for own, codebook in zip(indices, quantizer.codebooks, strict=True)
        ]

    def process(self, bits: SoftBits | Candidates, model: list[np.ndarray]) -> Features:
        frames, llrs, quantizer = _unpacked(bits)
        parts = np.hsplit(
            llrs.clip(-_SURE, _SURE).astype(float), np.cumsum(quantizer.part_bits)[:-1]
        )
        means, weights = [], []
        for own, codebook, joint in zip(parts, quantizer.codebooks, model, strict=True):
            ones = to_bits(np.arange(len(codebook)), own.shape[1])
            likelihoods = np.exp(own.clip(max=0).sum(axis=1, keepdims=True) - own @ ones.T)
            prior, points = joint.sum(axis=1), codebook.astype(float)
            shares = _posteriors(likelihoods, frames.offsets, prior, joint / prior[:, None])
            means.append(mean := shares @ points)
            variance = prior @ (points - prior @ points) ** 2
            weights.append(1 - (shares @ points**2 - mean**2) / np.maximum(variance, 1e-12))
        features = as_features(frames, valid(np.hstack(means), quantizer.kind))
        return features.replace(weights=np.hstack(weights).clip(0, 1))


def _unpacked(bits: SoftBits | Candidates) -> tuple[Coded, np.ndarray, SplitQuantizer]:
    """Return the frames, the ratios of their bits, (frames, k), and their quantizer."""
    if isinstance(bits, SoftBits):
        frames, llrs = bits.frames(), bits.by_frame(bits.llrs)
    else:
        signs = 1 - 2.0 * to_bits(bits.best(), bits.k)
        frames, llrs = bits, _SURE * signs * ~bits.erased[:, None]
    assert isinstance(frames.quantizer, SplitQuantizer)
    return frames, llrs, frames.quantizer


def _transitions(before: np.ndarray, after: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """Return the probability of each pair of successive indices.

    Most pairs are too rare to count, so the counts are smoothed with a first-order Gaussian model.
    """
    size = len(codebook)
    counts = np.bincount(before * size + after, minlength=size**2).reshape(size, size)
    shares = (counts.sum(axis=1) + 1) / (len(before) + size)
    x = (codebook - shares @ codebook) / np.maximum(codebook[after].std(axis=0), 1e-6)
    rho = np.mean(x[before] * x[after], axis=0).clip(0, 0.99)
    exponents = x**2 - (x - rho * x[:, None]) ** 2 / (1 - rho**2)
    log_model = np.log(shares) + exponents.sum(axis=2) / 2
    model = np.exp(log_model - log_model.max(axis=1, keepdims=True))
    # Speech also jumps, far more often than a Gaussian does.
    model = 0.95 * model / model.sum(axis=1, keepdims=True) + 0.05 * shares
    smoothed = counts + _MODEL_FRAMES * model
    return shares[:, None] * smoothed / smoothed.sum(axis=1, keepdims=True)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _posteriors(
    likelihoods: np.ndarray, offsets: np.ndarray, prior: np.ndarray, transitions: np.ndarray
) -> np.ndarray:
    """Return each index's probability in each frame, given the whole utterance."""
    shares, backwards = np.empty_like(likelihoods), transitions.T.copy()
    for u in range(len(offsets) - 1):
        predicted = prior.copy()
        for t in range(offsets[u], offsets[u + 1]):
            shares[t] = predicted * likelihoods[t]
            predicted = _stepped(shares[t], transitions)
        later = np.ones(len(prior))
        for t in range(offsets[u + 1] - 1, offsets[u] - 1, -1):
            shares[t] *= later
            shares[t] /= shares[t].sum()
            later = _stepped(later * likelihoods[t], backwards)
    return shares


@numba.njit(cache=True, nogil=True, fastmath=True)
def _stepped(weights: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Multiply by the matrix, after scaling to a sum of 1 and leaving out what is negligible."""
    result, total = np.zeros(len(weights)), weights.sum()
    for i in range(len(weights)):
        share = weights[i] / total
        if share > 1e-9:
            for j in range(len(weights)):
                result[j] += share * matrix[i, j]
    return result
