"""The end of a long code's link: blocks of bits as frames."""

import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics.binary_codes import from_bits
from ..streams import Bits, Candidates, Lists, SoftBits, offsets_of
from ..streams.bits import layout_of_content
from ..streams.coded import MAX_BITS
from .bcjr import likeliest_indices

_TIE = 1e-9


class UnpackBits(Block):
    """Restore the frames of `pack_bits` as candidates, for any source decoder.

    Soft bits give the likeliest indices with their likelihoods. The reliability λ is then the
    probability of the likeliest index minus that of the next, and a frame is erased on a tie or if
    λ < τ. Hard bits give one index. All frames of a block that failed are erased.

    This extends to long codes the λ-soft decoding of Bernard and Alwan, "Channel noise robustness
    for low-bitrate remote speech recognition".
    """

    candidates: int = Field(
        16, ge=1, le=256, description="The greatest number of indices that are listed for a frame."
    )
    tau: float = Field(
        0,
        ge=0,
        le=1,
        description="The threshold τ. A frame whose reliability λ is below it is erased.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if (k := inputs["bits"].get("k", 0)) > MAX_BITS:
            raise BadInput(f"an index has at most {MAX_BITS} bits, not {k}. Measure the blocks.")
        return layout_of_content(inputs["bits"])

    def output_type(self, declared: type, inputs: dict[str, type]) -> type:
        if self.tau and issubclass(inputs["bits"], Bits):
            raise BadInput("tau needs soft bits, but these are hard. Use 'bcjr', or leave out tau.")
        return declared

    def process(self, bits: Bits | SoftBits) -> Candidates:
        frames, failed = bits.frames(), bits.failed.repeat(bits.filled)
        if isinstance(bits, Bits):
            return Candidates.decided(frames, from_bits(bits.by_frame(bits.bits)), failed)
        found = likeliest_indices(bits, max(2, self.candidates))
        indices, chances = (bits.by_frame(each) for each in found)
        # Of a frame whose bits are all erased, nothing is known.
        is_known = ~bits.by_frame(bits.erased).all(axis=1, keepdims=True)
        listed = (chances > 0) & (indices < frames.size) & is_known
        listed &= listed.cumsum(axis=1) <= self.candidates
        sizes = listed.sum(axis=1)
        possible = np.sort(chances * (indices < frames.size), axis=1)
        first, second = possible[:, -1], possible[:, -2]
        margins = np.where(sizes > 0, first - second, 0).astype(np.float32)
        ratios = np.log(chances[listed] / first.repeat(sizes)).astype(np.float32)
        return Candidates(
            **frames.heritage(),
            lists=Lists(offsets_of(sizes), indices[listed], ratios),
            erased=failed | (margins < max(self.tau, _TIE)),
            reliability=margins,
        )
