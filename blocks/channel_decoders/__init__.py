"""Channel decoders: from what was received to the indices that are still possible."""

from .algebraic import RsDecoder
from .erasure import ErasureDecoder

__all__ = ["ErasureDecoder", "RsDecoder"]
