"""Channels that lose frames, symbols or bits, alone or in packets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, get_type_hints

import numpy as np
from pydantic import Field, model_validator

from ..block import Channel
from ..errors import BadInput
from ..layout import Layout
from ..streams import Audio, Blocks, Losable, Packets, Stream, offsets_of
from ..streams.network import Hop, Sendings
from ..streams.packet_layouts import require_unbuffered
from ..streams.stream import Unit

Probability = Annotated[float, Field(ge=0, le=1)]


def by_id(stream: Stream, starts: np.ndarray | None) -> dict[str, float]:
    """Return when each utterance starts in one long call, where that is known."""
    return {} if starts is None else dict(zip(stream.ids, starts.tolist(), strict=True))


class Loss(Channel):
    """A loss process: `draw` says which packets go, and the stream's type says what that does."""

    unit: Unit = Field(
        "frame", description="The unit that is lost. Only coded streams have symbols and bits."
    )
    packet: int = Field(
        1, ge=1, le=10**9, description="The number of units that are lost or kept together."
    )
    packet_ms: float | None = Field(
        None, gt=0, description="The duration of a packet, in place of packet and unit."
    )

    @model_validator(mode="after")
    def _has_one_packet_length(self) -> "Loss":
        if self.packet_ms and (self.packet > 1 or self.unit != "frame"):
            raise ValueError("with packet_ms, leave out packet and unit")
        return self

    def draw(self, packets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return true for each lost packet, given the number of packets in each utterance."""
        raise NotImplementedError

    def draw_from(
        self, packets: np.ndarray, rng: np.random.Generator, starts: np.ndarray | None
    ) -> np.ndarray:
        """Draw as `draw` does, knowing when each utterance starts in one long call."""
        return self.draw(packets, rng)

    def with_packets_of(self, seconds: float) -> "Loss":
        """Return the process as it acts on packets of this length."""
        return self

    def hop(self, packets: Packets, seed: int, starts: np.ndarray | None) -> Hop:
        """Return the process as a stage of a network: one draw decides each slot of time."""
        slot = self.packet_ms / 1000 if self.packet_ms else packets.period
        process = self.with_packets_of(slot)
        return _SlotLoss(seed=seed, process=process, slot=slot, starts=by_id(packets, starts))

    def process(
        self, stream: Losable, rng: np.random.Generator, starts: np.ndarray | None = None
    ) -> Stream:
        if isinstance(stream, Packets):
            return stream.crossed(self.hop(stream, int(rng.integers(2**63)), starts))
        if self.packet_ms:
            draw = partial(
                self.with_packets_of(self.packet_ms / 1000).draw_from, rng=rng, starts=starts
            )
            return stream.lose(self._lost_in_time(stream, self.packet_ms / 1000, draw))
        parts = stream.parts(self.unit)
        units = Stream(ids=stream.ids, offsets=stream.offsets * parts)
        packets = -(-units.lengths // self.packet)
        seconds = getattr(stream, "period", np.nan) / parts * self.packet
        lost = self.with_packets_of(seconds).draw(packets, rng)
        if self.packet > 1:
            lost = lost[units.spread(offsets_of(packets)[:-1]) + units.position // self.packet]
        return stream.lose(lost if self.unit == "frame" else lost.reshape(-1, parts))

    def _lost_in_time(self, stream: Any, seconds: float, draw: Callable) -> np.ndarray:
        """Return true for each frame that is lost when packets last this many seconds.

        A frame goes in the packet that it starts in. A frame longer than a packet needs all the
        packets that it spans.
        """
        step = stream.period / seconds
        first = np.floor(stream.position * step + 1e-9).astype(np.int64)
        end = np.ceil((stream.position + 1) * step - 1e-9).astype(int) if step > 1 else first + 1
        packets = np.append(end, 0)[stream.offsets[1:] - 1] * (stream.lengths > 0)
        so_far, start = offsets_of(draw(packets)), stream.spread(offsets_of(packets)[:-1])
        return so_far[start + end] > so_far[start + first]

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_unbuffered(inputs["stream"])
        # Codewords that lose bits, and suffer nothing else, arrive without errors.
        return ({"errors": False} if "symbol_bits" in inputs["stream"] else {}) | inputs["stream"]

    def output_type(self, declared: type, inputs: dict[str, type[Stream]]) -> type:
        kind: Any = inputs["stream"]
        if self.unit != "frame" and kind.parts is Losable.parts:
            raise BadInput(f"{kind.__name__} has no {self.unit}s to lose. Set unit: frame.")
        if self.unit == "symbol" and issubclass(kind, Blocks):
            raise BadInput(
                "a long code's blocks have no symbols to lose. For bytes, set unit: bit and "
                "packet: 8."
            )
        if issubclass(kind, Audio) and not (self.packet_ms or "packet" in self.model_fields_set):
            raise BadInput(
                "sound is lost in packets, not in single samples. Give their length, as in "
                "packet_ms: 20."
            )
        if issubclass(kind, Packets) and self.packet > 1:
            raise BadInput("these are packets already. For losses that last, give packet_ms.")
        left = get_type_hints(kind.lose).get("return")
        return left if isinstance(left, type) and not issubclass(kind, left) else kind


class Erasure(Loss):
    """Lose each frame, symbol, bit or packet independently.

    Independent loss of frames is one of the two erasure channels of Bernard and Alwan, "Channel
    noise robustness for low-bitrate remote speech recognition".

    The input may be Audio, Features, Candidates, Packets, codewords or bits, or an interleaved
    stream. The output has the same type with its losses marked, except that Codewords become
    Received and Bits become SoftBits.
    """

    p: Probability = Field(description="The probability of loss.")

    def draw(self, packets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.random(packets.sum()) < self.p

    def hop(self, packets: Packets, seed: int, starts: np.ndarray | None) -> Hop:
        if self.packet_ms:
            return super().hop(packets, seed, starts)
        return _IndependentLoss(seed=seed, p=self.p)


@dataclass(frozen=True, kw_only=True, eq=False)
class _SlotLoss(Hop):
    """A network that loses whatever is sent in some slots of time."""

    process: Loss
    slot: float
    starts: dict[str, float]

    def delays(self, sendings: Sendings) -> np.ndarray:
        count, slots = sendings.slots(self.slot)
        rng, start = self.generator(sendings.utterance), self.starts.get(sendings.utterance, 0)
        lost = self.process.draw_from(np.array([count]), rng, np.array([start]))
        return np.where(lost[slots], np.inf, 0)


@dataclass(frozen=True, kw_only=True, eq=False)
class _IndependentLoss(Hop):
    """A network that draws once for each packet."""

    p: float

    def delays(self, sendings: Sendings) -> np.ndarray:
        numbers = sendings.numbers
        # Parity packets take the odd places, so that they do not shift the others' draws.
        places = np.where(numbers < 0, -2 * numbers - 1, 2 * numbers)
        draws = self.generator(sendings.utterance, sendings.attempt).random(places.max() + 1)
        return np.where(draws[places] < self.p, np.inf, 0)
