"""A channel decoder turns what was received into bits, or into candidates for each index."""

from .algebraic import RsDecoder
from .bcjr import Bcjr
from .decided import CrcCheck, HardDecisions, LongRsDecoder
from .erasure import ErasureDecoder
from .hard import HardDecoder
from .min_sum import MinSum
from .soft import OsdDecoder, SoftDecoder
from .unpacking import UnpackBits
from .viterbi import Viterbi

__all__ = [
    "Bcjr",
    "CrcCheck",
    "ErasureDecoder",
    "HardDecisions",
    "HardDecoder",
    "LongRsDecoder",
    "MinSum",
    "OsdDecoder",
    "RsDecoder",
    "SoftDecoder",
    "UnpackBits",
    "Viterbi",
]
