"""Working out the losses and the delays of one RTP stream from its headers."""

from pathlib import Path

import numpy as np
import scipy  # Its parts load on first use, and some of them take a second.

from ...errors import BadInput
from ..limits import MOST_PACKETS
from .drift import without_drift
from .network import RecordedNetwork, RtpStatistics, median_period
from .rtp_clock import check_clock_rate, find_clock_rate
from .rtp_streams import RtpPackets

_MAX_DROPOUT = 3000  # packets, as in RFC 3550, appendix A.1
_SHORTEST_PACKET = 0.01  # seconds
_LONGEST_STEP_BACK, _LONGEST_LEAD = 1.0, 10.0  # seconds that a timestamp can plausibly jump


def network_of_rtp(path: Path, stream: RtpPackets, clock_rate: int | None) -> RecordedNetwork:
    """Return what the network did to a stream, whose packets are in the order of arrival."""
    numbers, renumberings = _packet_numbers(stream)
    numbers, first_copies = np.unique(numbers, return_index=True)
    if numbers[-1] >= MOST_PACKETS:
        raise BadInput(f"{path}: spans over {MOST_PACKETS:,} packets. Keep a part of the call.")
    packets = stream.take(first_copies)
    is_timed = _is_timed(packets)
    timed = packets.take(is_timed)
    arrivals, ticks = timed.arrival - stream.arrival[0], _summed(_steps(timed.timestamp, 32))
    if len(ticks) < 2:
        raise _no_timing(path)

    types, counts = np.unique(timed.payload_type, return_counts=True)
    main = timed.payload_type == types[counts.argmax()]
    rate = find_clock_rate(path, types[counts.argmax()], arrivals[main], ticks[main], clock_rate)
    for payload_type in types:
        own = timed.payload_type == payload_type
        check_clock_rate(path, payload_type, arrivals[own], ticks[own], rate)

    times, jumps = _sending_times(arrivals, ticks / rate)
    if times[-1] <= 0:
        raise _no_timing(path)
    above_least, drift = without_drift(times, arrivals - times)
    sent = np.interp(np.arange(numbers[-1] + 1), numbers[is_timed], times)
    delays = np.full(len(sent), np.inf)
    delays[numbers] = np.interp(numbers, numbers[is_timed], above_least)
    as_arrived = numbers[np.argsort(first_copies)]
    period = median_period(sent)
    return RecordedNetwork(
        sent,
        delays,
        duration=float(sent[-1]) + period,
        period=period,
        reordered=int(np.sum(as_arrived < np.maximum.accumulate(as_arrived))),
        drift=drift,
        rtp=RtpStatistics(
            clock_rate=rate,
            jitter=_mean_jitter((arrivals - times)[np.argsort(first_copies[is_timed])]),
            duplicates=len(stream.arrival) - len(numbers),
            untimed=int(np.sum(~is_timed)),
            restarts=renumberings + jumps,
        ),
    )


def _steps(counter: np.ndarray, bits: int) -> np.ndarray:
    """Return the signed steps of a counter that wraps."""
    half = 1 << (bits - 1)
    return (np.diff(counter) + half) % (2 * half) - half


def _summed(steps: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(steps)))


def _packet_numbers(stream: RtpPackets) -> tuple[np.ndarray, int]:
    """Return sequence numbers that start at 0 and do not wrap, and the count of their restarts."""
    steps = _steps(stream.sequence, 16)
    had_time = (steps > 0) & (np.diff(stream.arrival) >= steps * _SHORTEST_PACKET)
    restarts = (np.abs(steps) > _MAX_DROPOUT) & ~had_time
    numbers = _summed(np.where(restarts, 1, steps))
    return numbers - numbers.min(), int(restarts.sum())


def _is_timed(packets: RtpPackets) -> np.ndarray:
    """Return true for each packet whose timestamp tells when it was sent.

    All packets of a telephone event carry the time at which the event began. So a payload type
    that mostly repeats its timestamps is left out, unless it has the most timestamps of all.
    """
    is_timed = np.zeros(len(packets.timestamp), bool)
    groups = [np.flatnonzero(packets.payload_type == t) for t in np.unique(packets.payload_type)]
    fresh = [group[np.append(True, np.diff(packets.timestamp[group]) != 0)] for group in groups]
    most = max(map(len, fresh))
    for group, places in zip(groups, fresh, strict=True):
        is_timed[places] = len(places) == most or 2 * len(places) > len(group)
    return is_timed


def _sending_times(arrivals: np.ndarray, stamped: np.ndarray) -> tuple[np.ndarray, int]:
    """Return times of sending that never decrease, and the count of jumps in the timestamps.

    Across a jump, the delay is taken to stay as it was.
    """
    # A packet was sent no later than any packet after it arrived.
    waits = np.diff(np.minimum.accumulate(arrivals[::-1])[::-1])
    steps = np.diff(stamped)
    jumps = (steps < -_LONGEST_STEP_BACK) | (steps > waits + _LONGEST_LEAD)
    times = stamped + _summed(np.where(jumps, waits - steps, 0))
    return np.maximum.accumulate(times), int(jumps.sum())


def _mean_jitter(transit: np.ndarray) -> float:
    """Return the mean of J = J + (|D| - J) / 16, from section 6.4.1 of RFC 3550.

    D is the change in transit time from one arrival to the next.
    """
    return float(scipy.signal.lfilter([1 / 16], [1, -15 / 16], np.abs(np.diff(transit))).mean())


def _no_timing(path: Path) -> BadInput:
    return BadInput(f"{path}: the RTP timestamps do not advance. Give a longer stream of speech.")
