"""A front end turns sound into one vector of features for each frame."""

from .lsf import Lsf
from .lsf_mfcc import Gain, LsfMfcc
from .mel import Fbank
from .mfcc import Mfcc
from .plp import Plp
from .plp_lsf import LsfCepstra, PlpLsf
from .resynthesis import Resynthesize

__all__ = ["Fbank", "Gain", "Lsf", "LsfCepstra", "LsfMfcc", "Mfcc", "Plp", "PlpLsf", "Resynthesize"]
