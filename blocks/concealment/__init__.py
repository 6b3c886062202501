"""What a receiver does to features: normalize, conceal and differentiate."""

from .decorrelate import Decorrelate
from .deltas import Deltas
from .normalize import Normalize
from .receivers import Binary, Drop, Repeat
from .reconstruct import Reconstruct
from .upsample import Upsample
from .waveform import RepeatPitch

__all__ = [
    "Binary",
    "Decorrelate",
    "Deltas",
    "Drop",
    "Normalize",
    "Reconstruct",
    "Repeat",
    "RepeatPitch",
    "Upsample",
]
