"""Metrics: the only blocks that compare what arrived with what was sent."""

from .accuracy import WordAccuracy
from .distortion import Lsd

__all__ = ["Lsd", "WordAccuracy"]
