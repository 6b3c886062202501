"""A channel loses, delays or corrupts sound, frames, indices, bits or packets."""

from .binary import Bec, Bsc
from .bit_errors import BurstErrors, ErrorPattern
from .gaussian import Awgn, Rayleigh, Rician
from .gilbert import Gilbert
from .indices import IndexErrors
from .loss import Erasure
from .network import Network
from .noise import Noise
from .traces import Trace

__all__ = [
    "Awgn",
    "Bec",
    "Bsc",
    "BurstErrors",
    "Erasure",
    "ErrorPattern",
    "Gilbert",
    "IndexErrors",
    "Network",
    "Noise",
    "Rayleigh",
    "Rician",
    "Trace",
]
