"""The receivers of a long code that work on hard decisions."""

import numpy as np

from ..block import Block
from ..codes import reed_solomon
from ..layout import Layout
from ..mathematics.binary_codes import from_bits, to_bits
from ..streams import Bits, SoftBits, Stream
from ..streams.bits import layout_before_stage


class HardDecisions(Block):
    """Decide each bit by its sign, and discard its reliability.

    A block with an erased bit is marked as failed.
    """

    keeps_layout = True

    def process(self, bits: SoftBits) -> Bits:
        failed = bits.failed | bits.erased.any(axis=1)
        return Bits(**bits.heritage() | {"failed": failed}, bits=bits.bits)


class CrcCheck(Block):
    """Mark each block whose hard decisions do not fit their CRC as failed, and remove the CRC.

    The check is that of Peterson and Brown, "Cyclic codes for error detection". Soft bits stay
    soft. A block with an erased bit cannot be checked, and so fails.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_before_stage(inputs["bits"], "crc")

    def process(self, bits: Bits | SoftBits) -> Stream:
        check, k, decided = bits.stages[-1].code, bits.stages[-1].k, bits.bits
        end = k + check.width
        failed = bits.failed | (check.check_bits(decided[:, :k]) != decided[:, k:end]).any(axis=1)
        if isinstance(bits, Bits):
            return bits.replace(**bits.undone(failed), bits=decided[:, :k])
        failed |= bits.erased[:, :end].any(axis=1)
        return bits.replace(**bits.undone(failed), llrs=bits.llrs[:, :k])


class LongRsDecoder(Block):
    """Correct a block's Reed-Solomon word if 2 · errors + erasures ≤ n - k, or mark it as failed.

    It takes hard decisions, and a symbol with any erased bit is erased. It may correct a block that
    an inner decoder marked as failed. Errors are located by the algorithm of Massey,
    "Shift-register synthesis and BCH decoding".
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_before_stage(inputs["bits"], "long_rs_code")

    def process(self, bits: Bits | SoftBits) -> Bits:
        erased = bits.erased if isinstance(bits, SoftBits) else np.zeros_like(bits.bits, bool)
        stage = bits.stages[-1]
        messages, failed = decode_binary_image(bits.bits, erased, stage.k, stage.code)
        # A hard decoder gives zeros for a block that was lost, and zeros are a codeword.
        failed |= bits.failed & ~messages.any(axis=1)
        return Bits(**bits.undone(failed), bits=messages)


def decode_binary_image(
    bits: np.ndarray, erased: np.ndarray, k: int, m: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the k message bits of Reed-Solomon words with m bits a symbol, and which failed."""
    shape = len(bits), bits.shape[1] // m, m
    symbols = from_bits(bits.reshape(shape)).astype(np.uint8)
    messages, failed = reed_solomon.decode(
        symbols, np.any(erased.reshape(shape), axis=2), k // m, m
    )
    return to_bits(messages, m).reshape(len(bits), k), failed
