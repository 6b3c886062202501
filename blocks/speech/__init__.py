"""Speech corpora, and noise added to sound."""

from .corpus import Corpus, Speech

__all__ = ["Corpus", "Speech"]
