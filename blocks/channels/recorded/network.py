"""What a recorded network did to each packet, whatever form the recording had."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class RtpStatistics:
    """What only a recording of RTP can tell."""

    clock_rate: int
    jitter: float
    """The mean of RFC 3550's interarrival jitter, in seconds."""
    duplicates: int
    untimed: int
    """The packets, such as telephone events, whose delay is taken from their neighbours."""
    restarts: int
    """The jumps in sequence numbers or timestamps that are put down to the sender."""


@dataclass(frozen=True, eq=False)
class RecordedNetwork:
    """The time at which each packet was sent, and how long it took."""

    sent: np.ndarray
    """(packets,) seconds from 0, never decreasing. Lost packets are included."""
    delays: np.ndarray
    """(packets,) one-way seconds, which are infinite for a lost packet."""
    duration: float
    """The seconds after which the recording starts again."""
    period: float | None = None
    """The median seconds from one packet to the next, or None if the file does not tell."""
    reordered: int = 0
    """The packets that arrived after one that was sent later."""
    drift: float | None = None
    """The seconds a second removed from the delays, or None if the delays are as given.

    Where it is a number, the two clocks were unrelated and the delays are above the least.
    """
    round_trips: bool = False
    """Whether the delays are halves of the round trips in the file."""
    rtp: RtpStatistics | None = None

    @property
    def lost(self) -> np.ndarray:
        """True for each packet that never arrived."""
        return np.isinf(self.delays)


def median_period(sent: np.ndarray) -> float:
    """Return the median time between packets, which must not all be sent at once."""
    steps = np.diff(sent)
    return float(np.median(steps[steps > 0]))


def count_overtaken(arrivals: np.ndarray) -> int:
    """Count the packets that arrived after a later one, given arrivals in the order of sending."""
    earliest_from_here = np.minimum.accumulate(arrivals[::-1])[::-1]
    # Sums of times that were equal in the file can differ by rounding.
    return int(np.sum(np.isfinite(arrivals) & (arrivals > earliest_from_here + 1e-9)))
