"""The start of a long code's link: frames as blocks of bits."""

import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..mathematics.binary_codes import to_bits
from ..streams import Bits, Content, Indices, Stream, offsets_of


class PackBits(Block):
    """Put the indices of several frames into one block of bits, for a long code.

    An utterance's last block is filled with zeros. `unpack_bits` gives the frames back.
    """

    frames: int = Field(1, ge=1, le=10_000, description="The number of frames in a block.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        indices = inputs["indices"]
        if not {"k", "period"} <= indices.keys():
            return {}
        sizes = {"n": indices["k"] * self.frames, "period": indices["period"] * self.frames}
        return indices | sizes | {"frames": self.frames, "stages": ()}

    def process(self, indices: Indices) -> Bits:
        blocks = Stream(ids=indices.ids, offsets=offsets_of(-(-indices.lengths // self.frames)))
        left = blocks.spread(indices.lengths) - self.frames * blocks.position
        filled = left.clip(max=self.frames)
        padded = np.zeros((len(blocks), self.frames), np.int64)
        padded[np.arange(self.frames) < filled[:, None]] = indices.indices
        return Bits(
            **vars(blocks),
            filled=filled,
            failed=np.zeros(len(blocks), bool),
            period=indices.period * self.frames,
            content=Content(k=indices.k, frames=self.frames, quantizer=indices.quantizer),
            bits=to_bits(padded, indices.k).reshape(len(blocks), self.frames * indices.k),
        )
