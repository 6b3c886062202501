"""Convolutional interleaving, which turns a burst of losses into scattered ones."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..streams import Bits, Codewords, Features, Packets, SoftBits, Stream
from ..streams.bits import layout_after_stage, layout_before_stage
from ..streams.interleaved import (
    Interleaved,
    Permutation,
    frames_late,
    interleaved,
    interleaved_type,
)
from ..streams.packet_layouts import protected_layout, require_unsent
from ..streams.packets import Protection
from ..streams.stream import Unit

_STAGE = "interleave"


class Interleave(Block):
    """Spread frames, or the symbols or bits of each codeword, over time before any channel.

    Whole frames that were neighbours are sent about `depth` apart, at a delay of
    depth × (depth - 1) frames. The parts of a codeword are dealt out over `depth` frames, or as
    many as it has parts if those are fewer, at a delay of one frame less than that. So are the
    bits of a long code's blocks. Put `deinterleave` after the channel or, for Packets, `repair`.

    The interleaver is convolutional, as in Forney, "Burst-correcting codes for the classic bursty
    channel".
    """

    depth: int = Field(
        4,
        ge=1,
        le=1000,
        description="The number of frames over which neighbours are spread. 1 changes nothing.",
    )
    unit: Unit = Field(
        "frame", description="The unit that is moved. Only coded streams have symbols and bits."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        stream = inputs["stream"]
        if "codec" in stream:
            return protected_layout(stream, _HeldBack.name, after=["redundancy", "parity"])
        if "stages" in stream:
            return layout_after_stage(stream, _STAGE, stream["n"])
        return stream

    def output_type(self, declared: type, inputs: dict[str, type[Stream]]) -> type:
        kind = inputs["stream"]
        if issubclass(kind, Bits):
            if self.unit != "bit" and "unit" in self.model_fields_set:
                raise BadInput("a long code's blocks are interleaved bit by bit. Leave out unit.")
            return kind
        if self.unit != "frame" and not issubclass(kind, Codewords):
            raise BadInput(f"{kind.__name__} have no {self.unit}s to interleave. Set unit: frame.")
        return kind if issubclass(kind, Packets) else interleaved_type(kind)

    def process(self, stream: Features | Codewords | Bits | Packets) -> Stream:
        if isinstance(stream, Bits):
            bits = Permutation(stream, stream.n, self.depth).as_sent(stream.bits)
            late = stream.blocks_late + frames_late(stream.n, self.depth)
            return stream.coded(bits, _STAGE, self.depth).replace(blocks_late=late)
        if not isinstance(stream, Packets):
            return interleaved(stream, self.depth, self.unit)
        require_unsent(stream)
        sent = stream.sent + stream.period * self.depth * (stream.numbers % self.depth)
        return stream.replace(
            sent=sent,
            arrival=sent,
            protection=(*stream.protection, _HeldBack(depth=self.depth)),
            wait=stream.wait + stream.period * self.depth * (self.depth - 1),
        ).in_order(sent)


@dataclass(frozen=True, kw_only=True, eq=False)
class _HeldBack(Protection):
    name = "interleaving"

    depth: int

    def repair(self, packets: Packets) -> Packets:
        sent = packets.sent - packets.period * self.depth * (packets.numbers % self.depth)
        return packets.replace(sent=sent).in_order(sent)


class Deinterleave(Block):
    """Restore the order that a stream had before `interleave`.

    This undoes the convolutional interleaver of Forney, "Burst-correcting codes for the classic
    bursty channel".

    The output has the type that was interleaved, as the channel left it: Features, Codewords,
    Received, Bits or SoftBits.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        stream = inputs["stream"]
        return layout_before_stage(stream, _STAGE) if "stages" in stream else stream

    def output_type(self, declared: type, inputs: dict[str, Any]) -> type:
        return getattr(inputs["stream"], "holds", inputs["stream"])

    def process(self, stream: Interleaved | Bits | SoftBits) -> Stream:
        if isinstance(stream, Interleaved):
            return stream.inner
        back = Permutation(stream, stream.n, stream.stages[-1].code).as_before
        # A block has failed if any of its bits came in one that did.
        failed = back(stream.failed[:, None].repeat(stream.n, axis=1)).any(axis=1)
        heritage = stream.undone(failed)
        if isinstance(stream, Bits):
            return Bits(**heritage, bits=back(stream.bits))
        return SoftBits(**heritage, llrs=back(stream.llrs))
