"""A codec turns sound or indices into packets, and packets back into sound or indices."""

from .indices import Depacketize, Packetize
from .itu import G711Decoder, G711Encoder, G722Decoder, G722Encoder
from .opus import OpusDecoder, OpusEncoder

__all__ = [
    "Depacketize",
    "G711Decoder",
    "G711Encoder",
    "G722Decoder",
    "G722Encoder",
    "OpusDecoder",
    "OpusEncoder",
    "Packetize",
]
