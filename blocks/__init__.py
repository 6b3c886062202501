"""Stream types, the kinds of block, and a package of blocks for each stage."""

from .block import Block, Channel, Metric, Progress, Source
from .catalog import Catalog, Item
from .counts import Counts, Tally
from .errors import BadInput
from .layout import Layout
from .streams import (
    Audio,
    Candidates,
    Codewords,
    Features,
    Indices,
    Losable,
    Ratio,
    Received,
    Stream,
    Words,
)

__all__ = [
    "Audio",
    "BadInput",
    "Block",
    "Candidates",
    "Catalog",
    "Channel",
    "Codewords",
    "Counts",
    "Features",
    "Indices",
    "Item",
    "Layout",
    "Losable",
    "Metric",
    "Progress",
    "Ratio",
    "Received",
    "Source",
    "Stream",
    "Tally",
    "Words",
]
