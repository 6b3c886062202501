"""Hard-decision decoding of binary linear codes."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..streams import Candidates, Received
from .nearest import enumerate_nearest, require_enumerable


class HardDecoder(Block):
    """Decide each bit by its sign, then correct errors or only detect them.

    `correct` takes the codeword at the least Hamming distance, and erases the frame if two tie.
    `detect` erases it unless the bits are a codeword. Erased bits count for neither side.

    Both uses of a block code are described in Lin and Costello, "Error Control Coding: Fundamentals
    and Applications".
    """

    mode: Literal["correct", "detect"] = Field(
        "correct", description="Whether the code corrects errors or only detects them."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_enumerable(inputs["received"])
        return inputs["received"]

    def process(self, received: Received) -> Candidates:
        signs = np.sign(received.values)
        (indices, _), (best, second) = enumerate_nearest(signs, received, 2)
        failed = best == second
        if self.mode == "detect":
            failed |= best < np.vecdot(signs, signs)
        return Candidates.decided(received, indices, failed)
