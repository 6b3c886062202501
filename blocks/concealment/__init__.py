"""What a receiver does to features: normalize, conceal and differentiate."""

from .deltas import Deltas
from .normalize import Normalize
from .receivers import Binary, Drop, Repeat
from .upsample import Upsample

__all__ = ["Binary", "Deltas", "Drop", "Normalize", "Repeat", "Upsample"]
