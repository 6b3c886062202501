"""Front ends: from sound to one feature vector a frame."""

from .lsf import Lsf
from .mel import Fbank
from .mfcc import Mfcc
from .plp import Plp

__all__ = ["Fbank", "Lsf", "Mfcc", "Plp"]
