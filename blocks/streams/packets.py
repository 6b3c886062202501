"""Packets of coded speech, on their way through a network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from ..layout import Layout
from .network import Hop, Sendings
from .ragged import Ragged, offsets_of
from .stream import Losable, Ratio, Stream, Summary, loss_summary
from .view import View

SAME_TIME = 1e-9
"""Times that differ by less than so many seconds differ only by rounding."""


@dataclass(frozen=True, eq=False)
class Payloads(Ragged):
    """The bytes of each packet. A packet that was lost or never sent has none."""

    data: np.ndarray
    """The bytes of all packets, uint8."""

    @classmethod
    def of(cls, payloads: Sequence[bytes]) -> Self:
        """Make the field from each packet's bytes."""
        return cls(offsets_of(list(map(len, payloads))), np.frombuffer(b"".join(payloads), "u1"))

    def tolist(self) -> list[bytes]:
        """Return each packet's bytes."""
        data = self.data.tobytes()
        return [data[start:end] for start, end in pairwise(self.bounds.tolist())]


@dataclass(frozen=True, kw_only=True, eq=False)
class Codec:
    """What the two ends have agreed on before the call."""

    name: str
    period: float
    """The seconds of speech in a packet."""
    lookahead: float = 0.0
    """The seconds by which the decoder's output lags the encoder's input."""
    facts: Layout = field(default_factory=dict)
    """What the decoder needs besides, such as the sample rate."""

    def summary(self, payloads: Payloads) -> Summary:
        """Return the codec's own metrics of the packets as they left the encoder."""
        return {}


@dataclass(frozen=True, kw_only=True, eq=False)
class Protection:
    """Something that the sender did to the packets, and that the receiver must undo."""

    name: ClassVar[str]

    def repair(self, packets: "Packets") -> "Packets":
        """Return the packets as they were before, each arriving as soon as it can be had."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, eq=False)
class Packets(Losable):
    """One row a packet, in the order of sending. Times are seconds from the utterance's start."""

    may_be_infinite = ("arrival", "played")

    payloads: Payloads
    numbers: np.ndarray
    """The sequence numbers, from 0. Parity packets have their own, from -1 down."""
    spans: np.ndarray
    """The start and end of the speech that each packet holds as its own, (packets, 2)."""
    sent: np.ndarray
    arrival: np.ndarray
    """The time from which the receiver has the packet, or infinity if it never does."""
    played: np.ndarray
    """The time by which the receiver needs the packet, or infinity before a jitter buffer."""
    sends: np.ndarray
    """The packets that went on the wire for this row: 0 in a silence, and more with repair."""
    sizes: np.ndarray
    """The bytes of payload that went on the wire for this row."""
    codec: Codec
    protection: tuple[Protection, ...] = ()
    wait: float = 0.0
    """The seconds that a receiver must wait for the protection to work."""
    network: tuple[Hop, ...] = ()
    """What the packets have crossed. It is there for a sender that sends them again."""
    buffered: bool = False

    @classmethod
    def of(
        cls,
        ids: Sequence[str],
        payloads: Sequence[Sequence[bytes]],
        durations: np.ndarray,
        codec: Codec,
    ) -> Self:
        """Make a batch from each utterance's payloads and seconds. An empty payload is not sent."""
        rows = Stream(ids=tuple(ids), offsets=offsets_of(list(map(len, payloads))))
        packed = Payloads.of([payload for utterance in payloads for payload in utterance])
        edges = codec.period * (rows.position[:, None] + np.arange(2))
        return cls(
            ids=rows.ids,
            offsets=rows.offsets,
            payloads=packed,
            numbers=rows.position,
            spans=(edges - codec.lookahead).clip(0, rows.spread(durations)[:, None]),
            sent=edges[:, 1],
            arrival=edges[:, 1],
            played=np.full(len(rows), np.inf),
            sends=(packed.sizes > 0).astype(np.int64),
            sizes=packed.sizes,
            codec=codec,
        )

    @property
    def period(self) -> float:
        """The seconds of speech in a packet."""
        return self.codec.period

    @property
    def missing(self) -> np.ndarray:
        """A flag for each packet that was lost, or came too late."""
        return np.isinf(self.arrival)

    @property
    def holds_speech(self) -> np.ndarray:
        """A flag for each packet that has speech of its own, and is not only for repair."""
        return self.spans[:, 1] > self.spans[:, 0]

    @property
    def ready(self) -> np.ndarray:
        """The time at which the encoder had each packet ready."""
        return (self.numbers + 1) * self.period

    @property
    def durations(self) -> np.ndarray:
        """The seconds of speech in each utterance."""
        return np.array([ends.max(initial=0) for ends in self.split(self.spans[:, 1])])

    @property
    def least_delay(self) -> float:
        """The seconds that the quickest packet takes, which a receiver learns early in a call."""
        return sum(hop.least for hop in self.network)

    def rows(self) -> Iterator[range]:
        """Yield the rows of each utterance."""
        return (range(start, end) for start, end in pairwise(self.offsets.tolist()))

    def lose(self, lost: np.ndarray) -> Self:
        """A lost packet has no payload, and never arrives. One that was not sent is not lost."""
        lost = lost & (self.sends > 0)
        arrival = np.where(lost, np.inf, self.arrival)
        return self.replace(payloads=self.payloads.emptied(lost), arrival=arrival)

    def transit(self, hops: Sequence[Hop], times: np.ndarray, attempt: int = 0) -> np.ndarray:
        """Return the seconds that each packet takes if it is sent at these times, or infinity."""
        delays = np.zeros(len(self))
        for name, duration, rows in zip(self.ids, self.durations, self.rows(), strict=True):
            own = slice(rows.start, rows.stop)
            for hop in hops if rows else ():
                sendings = Sendings(name, duration, self.numbers[own], times[own], attempt)
                delays[own] += hop.delays(sendings)
        return delays

    def crossed(self, hop: Hop) -> Self:
        """Return the packets after one more stage of the network."""
        delays = np.where(self.sends > 0, self.transit([hop], self.sent), hop.least)
        moved = self.replace(arrival=self.arrival + delays, network=(*self.network, hop))
        return moved.lose(np.isinf(delays))

    def in_order(self, keys: np.ndarray) -> Self:
        """Return the packets with each utterance's rows sorted by these keys."""
        order = np.lexsort((keys, self.spread(np.arange(len(self.ids)))))
        payloads = self.payloads.tolist()
        arrays = {k: v[order] for k, v in self._rows().items() if isinstance(v, np.ndarray)}
        return self.replace(payloads=Payloads.of([payloads[row] for row in order]), **arrays)

    def layout(self) -> Layout:
        return self.codec.facts | {
            "codec": self.codec.name,
            "period": self.period,
            "protection": tuple(layer.name for layer in self.protection),
            "jitter": any(hop.varies for hop in self.network),
            "buffered": self.buffered,
        }

    def summary(self) -> Summary:
        arrived = ~self.missing & (self.sends > 0)
        seconds = self.period * int(self.holds_speech.sum())
        summary: Summary = {
            "packets": len(self),
            "payload bit/s": Ratio(8.0 * self.sizes.sum(), seconds),
        }
        if self.network:
            transit = 1000 * float((self.arrival - self.sent)[arrived].sum())
            summary |= loss_summary(self, self.missing, "packets")
            return summary | {"mean transit in ms": Ratio(transit, int(arrived.sum()))}
        return (
            summary
            if self.protection or self.buffered
            else summary | self.codec.summary(self.payloads)
        )

    def view(self) -> View:
        lost = self.missing[self.holds_speech]
        return View(period=self.period, lost=lost, lost_title="packets of speech that are missing")
