"""From a channel decoder's candidates back to features."""

from .decoders import GmmP, Lp, Ml, Mmse
from .dequantize import Dequantize

__all__ = ["Dequantize", "GmmP", "Lp", "Ml", "Mmse"]
