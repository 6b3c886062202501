"""Redundant copies of earlier packets, in the layout of RFC 2198."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..streams import Packets
from ..streams.packet_layouts import protected_layout, require_unsent
from ..streams.packets import Protection
from .extra_packets import Extra, with_extra, without_extra

_MORE, _LENGTH_BITS = 1 << 31, 10
"""A copy's header is 4 bytes: this flag, the payload type, 14 bits of offset, and its length."""


def _pack(own: bytes, copies: dict[int, bytes]) -> bytes:
    """Join a packet's own payload and its copies. The offset field holds the distance."""
    if (longest := max(map(len, copies.values()), default=0)) >> _LENGTH_BITS:
        raise BadInput(
            f"a redundant copy can have at most 1,023 bytes, but one has {longest}. "
            "Lower the bit rate, or shorten the packets."
        )
    headers = [(_MORE | d << _LENGTH_BITS | len(copy)).to_bytes(4) for d, copy in copies.items()]
    return b"".join([*headers, b"\0", *copies.values(), own])


def _unpack(payload: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each part of a packet with its distance, which is 0 for the packet's own."""
    count = next(n for n in range(len(payload)) if not payload[4 * n] & 0x80)
    start = 4 * count + 1
    for n in range(count):
        distance, length = divmod(
            int.from_bytes(payload[4 * n : 4 * n + 4]) - _MORE, 1 << _LENGTH_BITS
        )
        yield distance, payload[start : start + length]
        start += length
    yield 0, payload[start:]


@dataclass(frozen=True, kw_only=True, eq=False)
class _Copies(Protection):
    name = "redundancy"

    def repair(self, packets: Packets) -> Packets:
        payloads = [b""] * len(packets)
        arrival = np.where(packets.sends > 0, np.inf, packets.arrival)
        for row, payload in enumerate(packets.payloads.tolist()):
            for distance, part in _unpack(payload) if payload else ():
                payloads[row - distance] = part
                arrival[row - distance] = min(arrival[row - distance], packets.arrival[row])
        return without_extra(packets, packets.holds_speech, payloads, arrival)


class Redundancy(Block):
    """Send whole copies of earlier packets inside each packet.

    The layout is that of RFC 2198, "RTP Payload for Redundant Audio Data". A copy costs its own
    bytes and a header of 4 bytes, and each packet has 1 further byte of header. After an utterance,
    a few packets hold only copies. Under independent loss p, c copies leave the loss p^(c + 1).
    """

    distances: tuple[Annotated[int, Field(ge=1, le=100)], ...] = Field(
        (1,),
        min_length=1,
        max_length=8,
        description="The number of packets by which each copy follows its original.",
    )

    @field_validator("distances", mode="before")
    @classmethod
    def _one_or_several(cls, distances: object) -> object:
        return distances if isinstance(distances, list | tuple) else [distances]

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if len(set(self.distances)) < len(self.distances):
            raise BadInput("two copies have the same distance, and so the same fate. Change one.")
        return protected_layout(inputs["packets"], _Copies.name, after=())

    def process(self, packets: Packets) -> Packets:
        require_unsent(packets)
        plain, distances = packets.payloads.tolist(), sorted(self.distances, reverse=True)
        payloads, extra = [], []
        for rows in filter(None, packets.rows()):
            for row in range(rows.start, rows.stop + distances[0]):
                copies = {
                    d: plain[row - d] for d in distances if row - d in rows and plain[row - d]
                }
                if row in rows:
                    payloads.append(plain[row] and _pack(plain[row], copies))
                else:
                    number, payload = row - rows.start, _pack(b"", copies) if copies else b""
                    extra.append(Extra(rows[-1], number, (number + 1) * packets.period, payload))
        return with_extra(packets, payloads, extra).replace(
            protection=(_Copies(),), wait=max(packets.wait, distances[0] * packets.period)
        )
