"""Stream types, the kinds of block, and a package of blocks for each stage."""

from . import audit, folders
from .block import Block, Channel, Metric, Progress, Source
from .catalog import Catalog, Item
from .clock import untimed
from .counts import Counts, Tally
from .errors import BadInput
from .layout import Layout, require_alike
from .streams import (
    Audio,
    Bits,
    Candidates,
    Code,
    Codec,
    Codewords,
    Features,
    Indices,
    Interleaved,
    JointGmm,
    Lists,
    Losable,
    Packets,
    Payloads,
    Quantizer,
    Ragged,
    Ratio,
    Received,
    ReceivedSymbols,
    SoftBits,
    Stream,
    Summary,
    Symbols,
    View,
    Words,
    offsets_of,
)

__all__ = [
    "Audio",
    "BadInput",
    "Bits",
    "Block",
    "Candidates",
    "Catalog",
    "Channel",
    "Code",
    "Codec",
    "Codewords",
    "Counts",
    "Features",
    "Indices",
    "Interleaved",
    "Item",
    "JointGmm",
    "Layout",
    "Lists",
    "Losable",
    "Metric",
    "Packets",
    "Payloads",
    "Progress",
    "Quantizer",
    "Ragged",
    "Ratio",
    "Received",
    "ReceivedSymbols",
    "SoftBits",
    "Source",
    "Stream",
    "Summary",
    "Symbols",
    "Tally",
    "View",
    "Words",
    "offsets_of",
    "require_alike",
    "untimed",
]


audit.start()
folders.give_numba_a_cache()
