"""A source decoder turns a channel decoder's candidates back into features."""

from .decoders import GmmP, Lp, Ml, Mmse
from .dequantize import Dequantize
from .smoother import Smoother
from .split import SplitMmse

__all__ = ["Dequantize", "GmmP", "Lp", "Ml", "Mmse", "Smoother", "SplitMmse"]
