"""Metrics measure a run, and are the only blocks that compare what arrived with what was sent."""

from .accuracy import Wer, WordAccuracy
from .call import BitRate, Concealed
from .delay import Delay
from .distortion import Lsd
from .link import BitErrors, FrameErrors
from .quality import Pesq, Plcmos, Stoi
from .waveform import SegmentalSnr

__all__ = [
    "BitErrors",
    "BitRate",
    "Concealed",
    "Delay",
    "FrameErrors",
    "Lsd",
    "Pesq",
    "Plcmos",
    "SegmentalSnr",
    "Stoi",
    "Wer",
    "WordAccuracy",
]
