"""Speech corpora, and noise added to sound."""

from .corpus import Corpus, Speech
from .htk import HtkCorpus
from .noise import Noise

__all__ = ["Corpus", "HtkCorpus", "Noise", "Speech"]
