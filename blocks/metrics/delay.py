"""The delay of a link."""

import numpy as np

from ..block import Metric
from ..counts import Counts, Tally
from ..errors import BadInput
from ..layout import Layout
from ..streams import Blocks, Interleaved, Packets


class Delay(Metric):
    """Measure the delay of Packets or of a long code, or the delay that interleaving adds.

    For Packets it is from mouth to ear: the mean of a packet's length, the codec's lookahead, the
    network's least delay and the jitter buffer's wait. For blocks of bits, it is the time to
    fill a block, the time to send it, and any interleaver's wait. For interleaved frames it is the
    wait at the sender and the receiver together. Sound cards and computing are left out.
    """

    better_when = "lower"

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if inputs["stream"].get("buffered") is False:
            raise BadInput("packets have no delay until a jitter buffer plays them. Measure there.")
        return {}

    def process(self, stream: Interleaved | Blocks | Packets) -> Counts:
        if isinstance(stream, Blocks):
            blocks = 2 + stream.blocks_late
            ones = np.ones(len(stream.ids))
            return Counts(Tally(1000 * stream.period * blocks * ones, ones, "ms", "mean"))
        if isinstance(stream, Interleaved):
            return Counts(Tally(1000 * stream.delays(), np.ones(len(stream.ids)), "ms", "mean"))
        seconds = stream.period + stream.codec.lookahead + stream.played - stream.ready
        return Counts(Tally(1000 * stream.sums(seconds), stream.lengths, "ms", "mean"))
