"""Quantizers: from a frame of features to one index."""

from .gmm import GmmQuantizer

__all__ = ["GmmQuantizer"]
