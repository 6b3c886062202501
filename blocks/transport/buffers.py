"""Jitter buffers, which decide when each packet is played, and turn late packets into lost ones."""

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..streams import Packets
from ..streams.packet_layouts import require_repaired
from ..streams.packets import SAME_TIME


class _Buffer(Block):
    def waits(self, packets: Packets) -> np.ndarray | float:
        """Return the seconds for which each packet is awaited, beyond the network's least delay."""
        raise NotImplementedError

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_repaired(inputs["packets"])
        if inputs["packets"].get("buffered"):
            raise BadInput("these packets have passed a jitter buffer already. Use one.")
        return inputs["packets"] | {"buffered": True}

    def process(self, packets: Packets) -> Packets:
        played = packets.ready + packets.least_delay + self.waits(packets)
        return packets.lose(packets.arrival > played + SAME_TIME).replace(
            played=played, buffered=True
        )


class JitterBuffer(_Buffer):
    """Play each packet a fixed time after the earliest moment at which it could have arrived.

    That moment is when the encoder had it ready, plus the network's least delay. A packet that
    arrives later than it is played is lost.
    """

    buffer_ms: float | None = Field(
        None,
        ge=0,
        le=10_000,
        description="The time that the buffer waits. By default it is just as long as the "
        "protection needs.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if self.buffer_ms is None and inputs["packets"].get("jitter"):
            raise BadInput("the network's delay varies, so say how long to wait: give buffer_ms.")
        return super().layout(inputs)

    def waits(self, packets: Packets) -> float:
        return packets.wait if self.buffer_ms is None else self.buffer_ms / 1000


class AdaptiveBuffer(_Buffer):
    """Adapt the jitter buffer's wait, so that about the share `late` of the packets come too late.

    The wait follows a quantile of the recent delays, an idea from Moon, Kurose and Towsley, "Packet
    audio playout delay adjustment: performance bounds and algorithms".

    The buffer starts afresh with each utterance, and knows only the packets that have arrived so
    far. It never waits less than the protection needs. A real receiver changes its wait by
    stretching the speech. Here `stretch` limits how fast the wait changes, but the sound itself is
    not stretched.
    """

    late: float = Field(0.02, ge=0, lt=1, description="The share of late packets to aim for.")
    start_ms: float = Field(
        80, ge=0, le=10_000, description="The wait at the start of an utterance."
    )
    most_ms: float = Field(1000, ge=0, le=10_000, description="The longest wait.")
    window_ms: float = Field(
        2000, gt=0, le=60_000, description="The span of recent packets whose delays set the wait."
    )
    stretch: float = Field(
        0.25,
        gt=0,
        lt=1,
        description="The greatest change of the wait, as a share of the time that passes.",
    )

    def waits(self, packets: Packets) -> np.ndarray:
        due, most = packets.ready + packets.least_delay, self.most_ms / 1000
        arrival = np.where(packets.sends > 0, packets.arrival, np.inf)
        window, step = (
            int(np.ceil(self.window_ms / 1000 / packets.period)),
            self.stretch * packets.period,
        )
        limits = min(packets.wait, most), self.start_ms / 1000, most
        return _adapt(due, arrival, packets.offsets, window, 1 - self.late, step, *limits)


@numba.njit(cache=True, nogil=True)
def _adapt(
    due: np.ndarray,
    arrival: np.ndarray,
    offsets: np.ndarray,
    window: int,
    quantile: float,
    step: float,
    least: float,
    start: float,
    most: float,
) -> np.ndarray:
    waits, seen = np.empty(len(due)), np.empty(window)
    for u in range(len(offsets) - 1):
        wait = min(max(start, least), most)
        for t in range(offsets[u], offsets[u + 1]):
            # The wait for this packet is set as the one before it is played.
            count = 0
            for s in range(max(t - window, offsets[u]), t):
                if arrival[s] <= due[t - 1] + wait:
                    seen[count] = arrival[s] - due[s]
                    count += 1
            if count:
                rank = int(np.ceil(quantile * count)) - 1
                target = min(max(np.partition(seen[:count], rank)[rank], least), most)
                wait += min(max(target - wait, -step), step)
            waits[t] = wait
    return waits
