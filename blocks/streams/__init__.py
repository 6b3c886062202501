"""What travels on an edge."""

from .audio import Audio
from .features import Features
from .stream import Losable, Ratio, Stream, Summary, offsets_of
from .words import Words

__all__ = ["Audio", "Features", "Losable", "Ratio", "Stream", "Summary", "Words", "offsets_of"]
