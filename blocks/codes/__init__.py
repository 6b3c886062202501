"""These blocks encode with channel codes, and supply random bits to measure the codes with."""

from .encoders import LinearCode, RsCode
from .long_encoders import ConvolutionalCode, Crc, LdpcCode, LongRsCode
from .packing import PackBits
from .random_bits import RandomBits, RandomBlocks

__all__ = [
    "ConvolutionalCode",
    "Crc",
    "LdpcCode",
    "LinearCode",
    "LongRsCode",
    "PackBits",
    "RandomBits",
    "RandomBlocks",
    "RsCode",
]
