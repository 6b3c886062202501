"""Channel codes."""

from .encoders import LinearCode, RsCode
from .random_bits import RandomBits

__all__ = ["LinearCode", "RandomBits", "RsCode"]
