"""Parity packets over groups of packets, by XOR or by a Reed-Solomon code."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Block
from ..codes import reed_solomon
from ..layout import Layout
from ..streams import Packets
from ..streams.packet_layouts import protected_layout, require_unsent
from ..streams.packets import Protection
from .extra_packets import Extra, with_extra, without_extra

_LENGTH, _HEADER = 2, bytes(12)
"""A parity packet protects the lengths too, so its header is the 14 bytes of RFC 5109."""


def _symbols(payloads: list[bytes], width: int) -> np.ndarray:
    """Return a column for each packet: its length, its bytes, and zeros up to the width."""
    padded = b"".join((len(each).to_bytes(_LENGTH) + each).ljust(width, b"\0") for each in payloads)
    return np.frombuffer(padded, np.uint8).reshape(len(payloads), width).T


@dataclass(frozen=True, kw_only=True, eq=False)
class _Groups(Protection):
    name = "parity"

    size: int
    parity: int
    xor: bool

    def of(self, packets: Packets, rows: range) -> Iterator[tuple[list[int], range]]:
        """Yield the rows of each group in an utterance, with the numbers of its parity packets."""
        sent = [row for row in rows if packets.sends[row] and packets.numbers[row] >= 0]
        for group, start in enumerate(range(0, len(sent), self.size)):
            first = -1 - group * self.parity
            yield sent[start : start + self.size], range(first, first - self.parity, -1)

    def encode(self, payloads: list[bytes]) -> list[bytes]:
        """Return the payloads of a group's parity packets."""
        data = _symbols(payloads, _LENGTH + max(map(len, payloads)))
        if self.xor:
            return [_HEADER + np.bitwise_xor.reduce(data, axis=1).tobytes()]
        words = reed_solomon.encode(data, len(payloads) + self.parity, m=8)
        return [_HEADER + column.tobytes() for column in words.T[len(payloads) :]]

    def decode(self, payloads: list[bytes], parity: list[bytes]) -> list[bytes]:
        """Return a group's payloads, given enough of them and its parity. Lost ones are empty."""
        width = max(map(len, parity)) - len(_HEADER)
        checks = b"".join(each[len(_HEADER) :].ljust(width, b"\0") for each in parity)
        words = np.hstack(
            [_symbols(payloads, width), np.frombuffer(checks, np.uint8).reshape(-1, width).T]
        )
        erased = np.broadcast_to([not each for each in (*payloads, *parity)], words.shape)
        if self.xor:
            data = np.where(erased, np.bitwise_xor.reduce(words, axis=1)[:, None], words)[:, :-1]
        else:
            data, _ = reed_solomon.decode(words, erased, len(payloads), m=8)
        columns = (column.tobytes() for column in data.T)
        return [each[_LENGTH : _LENGTH + int.from_bytes(each[:_LENGTH])] for each in columns]

    def repair(self, packets: Packets) -> Packets:
        payloads, arrival = packets.payloads.tolist(), packets.arrival.copy()
        for rows in packets.rows():
            by_number = dict(zip(packets.numbers[rows].tolist(), rows, strict=True))
            for group, numbers in self.of(packets, rows):
                parity = [by_number[number] for number in numbers if number in by_number]
                # Any so many packets as the group has data give all of its data.
                solved = np.sort(packets.arrival[group + parity])[len(group) - 1]
                if solved < np.inf and not all(payloads[row] for row in group):
                    found = self.decode(
                        *([payloads[row] for row in each] for each in (group, parity))
                    )
                    for row, payload in zip(group, found, strict=True):
                        payloads[row] = payload
                arrival[group] = np.minimum(arrival[group], solved)
        return without_extra(packets, packets.numbers >= 0, payloads, arrival)


class Parity(Block):
    """Send parity packets after each group of packets.

    A group can be recovered whole once as many packets have arrived, of speech or of parity, as it
    has packets of speech. A parity packet is 14 bytes longer than the longest packet in its group.
    The parity packets are sent at even steps between the group's last packet and the next one.

    XOR parity and the size of the header follow RFC 5109, "RTP Payload Format for Generic Forward
    Error Correction". The other code is that of Reed and Solomon, "Polynomial codes over certain
    finite fields".
    """

    group: int = Field(4, ge=1, le=128, description="The number of packets of speech in a group.")
    parity: int = Field(1, ge=1, le=127, description="The number of parity packets for each group.")
    code: Literal["xor", "rs"] | None = Field(
        None,
        description="The code. By default it is XOR for one parity packet, and Reed-Solomon for "
        "more.",
    )

    @model_validator(mode="after")
    def _xor_gives_one(self) -> Self:
        if self.code == "xor" and self.parity > 1:
            raise ValueError("XOR gives only one parity packet. For more, use code: rs")
        return self

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return protected_layout(inputs["packets"], _Groups.name, after=["redundancy"])

    def process(self, packets: Packets) -> Packets:
        require_unsent(packets)
        groups = _Groups(
            size=self.group, parity=self.parity, xor=self.parity == 1 and self.code != "rs"
        )
        payloads, step, extra = packets.payloads.tolist(), packets.period / (self.parity + 1), []
        for rows in packets.rows():
            for group, numbers in groups.of(packets, rows):
                parity = groups.encode([payloads[row] for row in group])
                for place, (number, payload) in enumerate(zip(numbers, parity, strict=True), 1):
                    extra.append(
                        Extra(group[-1], number, packets.sent[group[-1]] + place * step, payload)
                    )
        wait = packets.wait + (self.group - 1) * packets.period + self.parity * step
        protected = with_extra(packets, payloads, extra)
        return protected.replace(protection=(*packets.protection, groups), wait=wait)
