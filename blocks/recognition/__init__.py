"""Whole-word hidden Markov models: their training, and weighted Viterbi recognition."""

from .wvr import Wvr

__all__ = ["Wvr"]
