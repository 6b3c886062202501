"""Quantizers: from a frame of features to one index."""

from .assignment import AssignIndices
from .divergence import KlVq
from .gmm import GmmQuantizer
from .lattice import LatticeQuantizer
from .vq import Vq

__all__ = ["AssignIndices", "GmmQuantizer", "KlVq", "LatticeQuantizer", "Vq"]
