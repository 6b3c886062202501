"""A quantizer turns each frame of features into one index."""

from .codebooks.assignment import AssignIndices
from .codebooks.divergence import KlVq
from .codebooks.split import SplitVq
from .codebooks.vq import Vq
from .gmm.quantizer import GmmQuantizer
from .lattice.quantizer import LatticeQuantizer

__all__ = ["AssignIndices", "GmmQuantizer", "KlVq", "LatticeQuantizer", "SplitVq", "Vq"]
