"""Quantizers: from a frame of features to one index."""

from .assignment import AssignIndices
from .gmm import GmmQuantizer
from .lattice import LatticeQuantizer
from .vq import Vq

__all__ = ["AssignIndices", "GmmQuantizer", "LatticeQuantizer", "Vq"]
