"""Index assignment: codewords that a channel confuses should stand for similar frames."""

import dataclasses
import math

import numpy as np
from pydantic import Field

from ...block import Block
from ...errors import BadInput
from ...layout import Layout
from ...mathematics.binary_codes import codebook
from ...mathematics.code_search import best_generator
from ...streams import Indices
from .codebook import Codebook

MOST_BITS = 8
_STARTS = 8


class AssignIndices(Block):
    """Renumber the vectors of `vq`, so that the likeliest decoding errors do the least harm.

    The method is the binary switching of Zeger and Gersho, "Pseudo-Gray coding". It is applied to
    the probability that soft decoding takes one codeword for another in Rayleigh fading. The code
    is the one that `linear_code` gives for the same `n`. The vectors themselves do not change.
    """

    n: int = Field(ge=1, le=64, description="The number of bits in a codeword.")
    es_n0_db: float = Field(
        5, ge=-20, le=40, description="The SNR per channel bit that the numbering is designed for."
    )
    enabled: bool = Field(
        True, description="Renumber the vectors. If this is off, the indices pass unchanged."
    )

    @property
    def learns(self) -> bool:
        return self.enabled

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if self.enabled and (k := inputs["indices"].get("k")):
            if k > MOST_BITS:
                raise BadInput(
                    f"indices can be assigned for at most {MOST_BITS} bits, but these have {k}. "
                    "Give the quantizer fewer bits, or leave this block out."
                )
            best_generator(self.n, k)
        return inputs["indices"]

    def fit(self, indices: Indices, rng: np.random.Generator) -> np.ndarray:
        self.layout({"indices": indices.layout()})
        book = _codebook_of(indices)
        words = codebook(best_generator(self.n, indices.k))
        pairwise = pairwise_errors(self.n, 10 ** (self.es_n0_db / 10))
        confusion = pairwise[(words[:, None] != words).sum(axis=2)]
        np.fill_diagonal(confusion, 0)
        distances = ((book.vectors[:, None] - book.vectors) ** 2).sum(axis=2)
        distortion = (book.shares[:, None] + book.shares) / 2 * distances
        found = [
            switched(distortion, confusion, rng.permutation(book.size)) for _ in range(_STARTS)
        ]
        return min(found, key=lambda places: np.vdot(distortion, confusion[np.ix_(places, places)]))

    def process(self, indices: Indices, model: np.ndarray) -> Indices:
        if not self.enabled:
            return indices
        book, old = _codebook_of(indices), np.argsort(model)
        renumbered = dataclasses.replace(book, vectors=book.vectors[old], shares=book.shares[old])
        return indices.replace(indices=model[indices.indices], quantizer=renumbered)


def pairwise_errors(n: int, es_n0: float) -> np.ndarray:
    """Return the chance of preferring a codeword 0 ... n bits away.

    It is the error rate of BPSK in Rayleigh fading with that order of diversity.

    Example:

        >>> from fadeline.blocks.quantizers.codebooks.assignment import pairwise_errors
        >>> chances = pairwise_errors(n=2, es_n0=1 / 3)  # p = (1 - √(1 / 4)) / 2
        >>> chances.round(5).tolist()  # a tie, then p, then p² (3 - 2p)
        [0.5, 0.25, 0.15625]
    """
    p = (1 - math.sqrt(es_n0 / (1 + es_n0))) / 2
    chances = [
        p**d * sum(math.comb(d - 1 + j, j) * (1 - p) ** j for j in range(d))
        for d in range(1, n + 1)
    ]
    return np.array([0.5, *chances])


def switched(distortion: np.ndarray, confusion: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Swap places until no swap lowers Σ distortion[i, j] confusion[places[i], places[j]].

    Both matrices are symmetric, with zeros on the diagonal.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.codebooks.assignment import switched
        >>> distortion = np.array([[0, 1, 4], [1, 0, 1], [4, 1, 0]])  # the vectors 0, 1 and 2
        >>> confusion = np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]])  # place 0 is near both others
        >>> switched(distortion, confusion, np.arange(3)).tolist()  # the middle vector gets place 0
        [1, 0, 2]
    """
    places = places.copy()
    while True:
        placed = confusion[np.ix_(places, places)]
        costs = distortion @ placed  # [i, j]: of vector i in the place of vector j
        moves = costs - costs.diagonal()[:, None] + distortion * placed
        changes = moves + moves.T
        i, j = np.unravel_index(changes.argmin(), changes.shape)
        if changes[i, j] >= -1e-9 * costs.trace():
            return places
        places[[i, j]] = places[[j, i]]


def _codebook_of(indices: Indices) -> Codebook:
    if not isinstance(indices.quantizer, Codebook):
        raise BadInput(
            "only a stored codebook can be renumbered, but these indices have none. "
            "Take them from 'vq', or leave this block out."
        )
    return indices.quantizer
