"""Channel decoders: from what was received to the indices that are still possible."""

from .algebraic import RsDecoder
from .erasure import ErasureDecoder
from .hard import HardDecoder
from .soft import OsdDecoder, SoftDecoder

__all__ = ["ErasureDecoder", "HardDecoder", "OsdDecoder", "RsDecoder", "SoftDecoder"]
