"""A network that delays packets, by a model or as a recording did."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numba
import numpy as np
from pydantic import Field, model_validator

from ..block import Channel
from ..layout import Layout
from ..streams import Packets
from ..streams.network import Hop, Sendings
from ..streams.packet_layouts import require_unbuffered
from .loss import by_id
from .recorded import RecordedNetwork, read_network

_STEP = 0.005
"""The seconds for which the model's delay stays the same."""
_OF_MODEL = {"jitter_ms", "correlation_ms"}
_OF_FILE = {"stream", "clock_rate", "column", "period_ms", "in_order"}


class Network(Channel):
    """Delay each packet as the network does at the moment of its sending.

    With a `file`, delays and losses are those of the recorded packet that was sent nearest in
    time. Each utterance starts at its own random place in the recording or, with `in_order`, where
    the one before it ended.

    With no file, nothing is lost. The delay is `base_ms` plus an exponential variable of mean
    `jitter_ms`, so a buffer of B ms misses the share exp(-B / jitter_ms) of the packets. It is
    made from a Gaussian process with the autocorrelation exp(-t / correlation_ms).
    """

    base_ms: float = Field(0, ge=0, le=10_000, description="A delay that is added to every packet.")
    jitter_ms: float = Field(
        30, ge=0, le=10_000, description="The mean of the model's delay beyond base_ms."
    )
    correlation_ms: float = Field(
        100, ge=0, description="The correlation time of the model's delay."
    )
    file: Path | None = Field(
        None,
        description="A recording of a network: a capture of RTP, a log of times, or a list of "
        "delays in ms.",
    )
    stream: str | None = Field(
        None, description="The stream to take from a capture, by its SSRC or its number."
    )
    clock_rate: int | None = Field(
        None, gt=0, description="The rate of the RTP clock in hertz. By default it is inferred."
    )
    column: int | str | None = Field(
        None, description="The column that holds the delays, by its heading or its number."
    )
    period_ms: float | None = Field(
        None, gt=0, description="The time from one packet to the next in a list of delays."
    )
    in_order: bool = Field(
        False, description="Continue the recording from one utterance to the next, as in one call."
    )

    @model_validator(mode="after")
    def _is_one_network(self) -> Self:
        idle = _OF_MODEL if self.file else _OF_FILE
        fields = type(self).model_fields
        if given := sorted(name for name in idle if getattr(self, name) != fields[name].default):
            raise ValueError(f"{'with' if self.file else 'without'} a file, leave out {given[0]}")
        return self

    @cached_property
    def _recording(self) -> RecordedNetwork | None:
        if self.file is None:
            return None
        return read_network(self.file, self.stream, self.clock_rate, self.column, self.period_ms)

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        packets = inputs["packets"]
        require_unbuffered(packets)
        # Reading the file here refuses a bad one before any work.
        return packets | {"jitter": True} if self._recording or self.jitter_ms else packets

    def process(
        self, packets: Packets, rng: np.random.Generator, starts: np.ndarray | None = None
    ) -> Packets:
        seed, base = int(rng.integers(2**63)), self.base_ms / 1000
        if (recording := self._recording) is None:
            jitter, correlation = self.jitter_ms / 1000, self.correlation_ms / 1000
            hop: Hop = _Model(
                seed=seed, least=base, varies=jitter > 0, jitter=jitter, correlation=correlation
            )
        else:
            arrived = recording.delays[np.isfinite(recording.delays)]
            hop = _Replay(
                seed=seed,
                least=base + (float(arrived.min()) if len(arrived) else 0),
                varies=True,
                recording=recording,
                base=base,
                starts=by_id(packets, starts) if self.in_order else None,
            )
        return packets.crossed(hop)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Model(Hop):
    jitter: float
    correlation: float

    def delays(self, sendings: Sendings) -> np.ndarray:
        from scipy.special import log_ndtr  # slow to import

        count, slots = sendings.slots(_STEP)
        memory = math.exp(-_STEP / self.correlation) if self.correlation else 0.0
        gaussian = _first_order(self.generator(sendings.utterance).standard_normal(count), memory)
        return self.least - self.jitter * log_ndtr(gaussian[slots])


@numba.njit(cache=True, nogil=True)
def _first_order(noise: np.ndarray, memory: float) -> np.ndarray:
    """Turn white noise into a stationary first-order process of the same variance, in place."""
    for t in range(1, len(noise)):
        noise[t] = memory * noise[t - 1] + math.sqrt(1 - memory**2) * noise[t]
    return noise


@dataclass(frozen=True, kw_only=True, eq=False)
class _Replay(Hop):
    recording: RecordedNetwork
    base: float
    starts: dict[str, float] | None

    def delays(self, sendings: Sendings) -> np.ndarray:
        sent, duration = self.recording.sent, self.recording.duration
        if self.starts is None:
            start = self.generator(sendings.utterance).uniform(0, duration)
        else:
            start = self.starts.get(sendings.utterance, 0)
        times = (start + sendings.times) % duration
        after = np.searchsorted(sent, times, side="right")
        next_time = np.where(after < len(sent), sent[after % len(sent)], duration)
        nearest = np.where(times - sent[after - 1] <= next_time - times, after - 1, after)
        return self.base + self.recording.delays[nearest % len(sent)]
