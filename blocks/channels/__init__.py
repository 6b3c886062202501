"""Channels."""

from .binary import Bec, Bsc
from .gaussian import Awgn, Rayleigh
from .indices import IndexErrors
from .loss import Erasure, Gilbert

__all__ = ["Awgn", "Bec", "Bsc", "Erasure", "Gilbert", "IndexErrors", "Rayleigh"]
