"""Sending lost packets again."""

import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..streams import Packets, Payloads
from ..streams.packet_layouts import require_unsent
from ..streams.packets import SAME_TIME


class Resend(Block):
    """Ask for overdue packets again, for as long as the answer can arrive before they are played.

    `packets` come from the jitter buffer, and `sent` from the encoder. The receiver asks once a
    packet is overdue, and again after each round trip. Its requests always arrive. The packet then
    crosses the same network as the others, at its own time. Under independent loss p, n tries
    leave the loss p^(n + 1).

    This models the retransmission of RFC 4588, "RTP Retransmission Payload Format", but not its
    format.
    """

    rtt_ms: float = Field(
        60, gt=0, le=10_000, description="The shortest time that a round trip takes."
    )
    tries: int = Field(2, ge=1, le=20, description="The most times that a packet is sent again.")
    overdue_ms: float | None = Field(
        None,
        ge=0,
        description="The wait before the first request. By default it is the duration of one "
        "packet.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        packets, sent = inputs["packets"], inputs["sent"]
        if packets.get("buffered") is False:
            raise BadInput("'packets' must come from a jitter buffer, which sets their deadline.")
        differs = any(
            sent.get(k, packets.get(k)) != packets.get(k, sent.get(k)) for k in ("codec", "period")
        )
        if differs or sent.get("protection") or sent.get("jitter") or sent.get("buffered"):
            raise BadInput("'sent' must come straight from the encoder of 'packets'.")
        return packets

    def process(self, packets: Packets, sent: Packets) -> Packets:
        require_unsent(sent)
        rtt, least = self.rtt_ms / 1000, packets.least_delay
        if rtt < least:
            raise BadInput(
                f"a round trip cannot be shorter than the network's {1000 * least:g} ms one way. "
                "Raise rtt_ms."
            )
        overdue = packets.period if self.overdue_ms is None else self.overdue_ms / 1000
        arrival, resent = packets.arrival, np.zeros(len(packets), np.int64)
        for attempt in range(1, self.tries + 1):
            asked = packets.sent + least + overdue + (attempt - 1) * rtt
            wanted = (arrival > asked + SAME_TIME) & (asked + rtt <= packets.played + SAME_TIME)
            leaves = asked + rtt - least
            again = leaves + packets.transit(packets.network, leaves, attempt)
            in_time = wanted & (again <= packets.played + SAME_TIME)
            arrival, resent = (
                np.where(in_time, np.minimum(arrival, again), arrival),
                resent + wanted,
            )
        originals = zip(sent.payloads.tolist(), np.isfinite(arrival), strict=True)
        return packets.replace(
            payloads=Payloads.of([payload if arrived else b"" for payload, arrived in originals]),
            arrival=arrival,
            sends=packets.sends + resent,
            sizes=packets.sizes + resent * sent.sizes,
        )
