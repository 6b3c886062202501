"""Channels."""

from .loss import Erasure, Gilbert

__all__ = ["Erasure", "Gilbert"]
