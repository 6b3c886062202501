"""The errors-and-erasures decoder of Reed-Solomon codes, as a block."""

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics.binary_codes import from_bits
from ..streams import Candidates, Received
from .decided import decode_binary_image


class RsDecoder(Block):
    """Correct a Reed-Solomon word if 2 · errors + erasures ≤ n - k symbols, or declare it erased.

    It takes hard decisions, and a symbol with any erased bit is erased. It gives one index or
    none: for lists past that point, use `erasure_decoder`.

    Errors are located by the algorithm of Massey, "Shift-register synthesis and BCH decoding".
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if inputs["received"].get("symbol_bits") == 1:
            raise BadInput(
                "this decoder needs a Reed-Solomon code, but the code is binary. "
                "Encode with rs_code, or use another decoder."
            )
        return inputs["received"]

    def process(self, received: Received) -> Candidates:
        self.layout({"received": received.layout()})
        erased, m = received.values == 0, received.code.symbol_bits
        messages, failed = decode_binary_image(received.bits, erased, received.k, m)
        return Candidates.decided(received, from_bits(messages), failed)
