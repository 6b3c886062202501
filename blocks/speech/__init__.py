"""Speech corpora, and noise added to sound."""

from .corpus import Corpus, Speech
from .noise import Noise

__all__ = ["Corpus", "Noise", "Speech"]
