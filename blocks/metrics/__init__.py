"""Metrics: the only blocks that compare what arrived with what was sent."""

from .accuracy import WordAccuracy

__all__ = ["WordAccuracy"]
