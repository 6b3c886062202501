"""Front ends: from sound to one feature vector a frame."""

from .mel import Fbank
from .mfcc import Mfcc
from .plp import Plp

__all__ = ["Fbank", "Mfcc", "Plp"]
