"""Channels."""

from .binary import Bec, Bsc
from .loss import Erasure, Gilbert

__all__ = ["Bec", "Bsc", "Erasure", "Gilbert"]
