"""Stream types, the kinds of block, and a package of blocks for each stage."""

from .block import Block, Channel, Metric, Progress, Source
from .catalog import Catalog, Item
from .counts import Counts, Tally
from .errors import BadInput
from .layout import Layout
from .streams import Audio, Features, Losable, Ratio, Stream, Words

__all__ = [
    "Audio",
    "BadInput",
    "Block",
    "Catalog",
    "Channel",
    "Counts",
    "Features",
    "Item",
    "Layout",
    "Losable",
    "Metric",
    "Progress",
    "Ratio",
    "Source",
    "Stream",
    "Tally",
    "Words",
]
