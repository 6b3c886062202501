"""Channel codes."""

from .encoders import LinearCode, RsCode

__all__ = ["LinearCode", "RsCode"]
