"""A quantizer's indices in packets, so that the papers' coders cross the same network."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..mathematics.binary_codes import from_bits, to_bits
from ..streams import Candidates, Codec, Coded, Indices, Packets, Quantizer, offsets_of
from ..streams.packet_layouts import packet_layout, require_playable

_NAME = "indices"
_OF_INDICES = ("k", "quantized", "width", "kind", "predictive", "mixture", "split")


@dataclass(frozen=True, kw_only=True, eq=False)
class _IndexCodec(Codec):
    quantizer: Quantizer | None


def _facts(indices: Layout) -> Layout:
    facts = {name: indices[name] for name in _OF_INDICES if name in indices}
    return facts | ({"frame_period": indices["period"]} if "period" in indices else {})


class Packetize(Block):
    """Put successive indices into packets, bit after bit, padded to whole bytes."""

    frames: int = Field(2, ge=1, le=100, description="The number of frames in a packet.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        period = inputs["indices"].get("period")
        return packet_layout(_NAME, period and period * self.frames, **_facts(inputs["indices"]))

    def process(self, indices: Indices) -> Packets:
        payloads = []
        for bits in indices.split(to_bits(indices.indices, indices.k)):
            starts = range(0, len(bits), self.frames)
            payloads.append([np.packbits(bits[t : t + self.frames]).tobytes() for t in starts])
        period, facts = indices.period * self.frames, _facts(indices.layout())
        codec = _IndexCodec(name=_NAME, period=period, facts=facts, quantizer=indices.quantizer)
        return Packets.of(indices.ids, payloads, indices.lengths * indices.period, codec)


class Depacketize(Block):
    """Take the indices out of packets. The frames of a lost packet are erased, and have no list."""

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_playable(packets := inputs["packets"], _NAME)
        known = {name: packets[name] for name in _OF_INDICES if name in packets}
        return known | ({"period": packets["frame_period"]} if "frame_period" in packets else {})

    def process(self, packets: Packets) -> Candidates:
        codec = packets.codec
        assert isinstance(codec, _IndexCodec)
        k, period = codec.facts["k"], codec.facts["frame_period"]
        counts = np.rint(np.diff(packets.spans)[:, 0] / period).astype(np.int64)
        firsts, lost = offsets_of(counts), packets.missing.repeat(counts)
        place = np.arange(firsts[-1]) - firsts[:-1].repeat(counts)
        starts = (8 * packets.payloads.bounds[:-1].repeat(counts) + k * place)[~lost]
        indices = np.zeros(len(lost), np.int64)
        bits = np.unpackbits(packets.payloads.data)
        indices[~lost] = from_bits(bits[starts[:, None] + np.arange(k)])
        offsets = firsts[packets.offsets]
        coded = Coded(
            ids=packets.ids, offsets=offsets, k=k, period=period, quantizer=codec.quantizer
        )
        return Candidates.decided(coded, indices, lost)
