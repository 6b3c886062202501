"""Interleavers change the order in which a stream is sent, and restore it at the receiver."""

from .convolutional import Deinterleave, Interleave

__all__ = ["Deinterleave", "Interleave"]
