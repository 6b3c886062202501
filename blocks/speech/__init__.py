"""These blocks supply speech: from recorded corpora, a synthesizer, or files of features."""

from .corpus import Corpus, Speech
from .htk import HtkCorpus

__all__ = ["Corpus", "HtkCorpus", "Speech"]
