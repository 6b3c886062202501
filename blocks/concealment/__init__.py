"""A concealer decides what replaces the frames or the sound that were lost."""

from .consistency import ConsistencyCheck
from .neighbours import Linear, Nearest
from .receivers import Binary, Drop, Repeat
from .reconstruct import Reconstruct
from .waveform import RepeatPitch

__all__ = [
    "Binary",
    "ConsistencyCheck",
    "Drop",
    "Linear",
    "Nearest",
    "Reconstruct",
    "Repeat",
    "RepeatPitch",
]
