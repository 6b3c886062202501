"""These blocks train whole-word hidden Markov models, and recognize words with them."""

from .index_hmm import IndexHmm
from .perturbation import Perturb
from .posteriors import StatePosteriors
from .wvr import Wvr

__all__ = ["IndexHmm", "Perturb", "StatePosteriors", "Wvr"]
