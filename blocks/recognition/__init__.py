"""Whole-word hidden Markov models: their training, and recognition from features or indices."""

from .index_hmm import IndexHmm
from .perturbation import Perturb
from .posteriors import StatePosteriors
from .wvr import Wvr

__all__ = ["IndexHmm", "Perturb", "StatePosteriors", "Wvr"]
