"""Channels."""

from .binary import Bec, Bsc
from .gaussian import Awgn, Rayleigh
from .indices import IndexErrors
from .interleaving import Deinterleave, Delay, Interleave
from .loss import Erasure, Gilbert
from .traces import Trace

__all__ = [
    "Awgn",
    "Bec",
    "Bsc",
    "Deinterleave",
    "Delay",
    "Erasure",
    "Gilbert",
    "IndexErrors",
    "Interleave",
    "Rayleigh",
    "Trace",
]
