"""Opus (RFC 6716), by libopus itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ..block import Block
from ..catalog import Item
from ..clock import untimed
from ..errors import BadInput
from ..layout import Layout
from ..streams import Audio, Codec, Packets, Payloads, Ratio, Summary
from ..streams.packet_layouts import packet_layout, require_playable
from ..streams.packets import SAME_TIME
from . import libopus as api
from .frames import encoded, lined_up, require_rate
from .libopus import libopus

_RATES = (8000, 12000, 16000, 24000, 48000)
_SILENT_BYTES = 2
"""With DTX, libopus marks a packet that need not be sent by making it this short."""


@dataclass(frozen=True, kw_only=True, eq=False)
class _Opus(Codec):
    library: Path | None

    def summary(self, payloads: Payloads) -> Summary:
        library, sent = libopus(self.library), list(filter(None, payloads.tolist()))
        # A packet's first byte gives its band.
        heads = Counter(payload[:1] for payload in sent)
        bands = sum(count * library.band_hz(head) for head, count in heads.items())
        return {
            "share with FEC": Ratio(sum(map(library.has_fec, sent)), len(sent)),
            "audio band in Hz": Ratio(bands, len(sent)),
        }


class _OpusBlock(Block):
    library: Path | None = Field(
        None, description="A libopus library to use in place of the one that comes with PyAV."
    )

    def notes(self, model: Any, test: Sequence[Item]) -> list[str]:
        return [f"{libopus(self.library).version}."]


class OpusEncoder(_OpusBlock):
    """Encode sound with libopus, in its mode for calls, at a variable bit rate.

    With `fec`, a packet also holds a coarse copy of the one before, within the same bit rate.
    libopus sends that copy only for speech, and only if the rate and the expected loss are high
    enough. Settings at which it would send none are refused.

    The standard is RFC 6716, "Definition of the Opus Audio Codec".
    """

    bitrate: int = Field(
        24000, ge=6000, le=256000, description="The bit rate in bit/s, without headers."
    )
    packet_ms: Literal[10, 20, 40, 60] = Field(
        20, description="The length of the speech in a packet."
    )
    complexity: int = Field(
        9,
        ge=0,
        le=10,
        description="The encoder's complexity. A higher value trades speed for quality.",
    )
    fec: bool = Field(False, description="Send in-band forward error correction.")
    expected_loss: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The share of lost packets that the encoder prepares for. By default it is "
        "0.2 with fec, and 0 without.",
    )
    dtx: bool = Field(
        False,
        description="Use discontinuous transmission, which sends almost nothing during silence.",
    )

    @property
    def settings(self) -> dict[int, int]:
        """The value of each of the library's requests."""
        usual = 0.2 if self.fec else 0
        loss = usual if self.expected_loss is None else self.expected_loss
        return {
            api.SET_BITRATE: self.bitrate,
            api.SET_COMPLEXITY: self.complexity,
            api.SET_FEC: self.fec,
            api.SET_EXPECTED_LOSS: round(100 * loss),
            api.SET_DTX: self.dtx,
        }

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_rate(inputs["audio"], "Opus", _RATES)
        libopus(self.library)
        if (rate := inputs["audio"].get("rate")) and self.fec:
            _require_fec(self, rate)
        return packet_layout("opus", self.packet_ms / 1000, rate=rate)

    def process(self, audio: Audio) -> Packets:
        self.layout({"audio": audio.layout()})
        codec = _Opus(
            name="opus",
            period=self.packet_ms / 1000,
            lookahead=libopus(self.library).lookahead(audio.rate) / audio.rate,
            facts={"rate": audio.rate},
            library=self.library,
        )
        packets = encoded(audio, codec, partial(self._encode, audio.rate))
        return packets.replace(wait=codec.period) if self.fec else packets

    def _encode(self, rate: int, frames: np.ndarray) -> list[bytes]:
        payloads = libopus(self.library).encode(frames, rate, self.settings)
        return [b"" if self.dtx and len(each) <= _SILENT_BYTES else each for each in payloads]


@cache
@untimed()
def _gives_fec(encoder: OpusEncoder, rate: int) -> bool:
    """Encode a second of a vowel, so that the answer does not depend on the corpus."""
    time = np.arange(round(1.2 * rate)) / rate
    phase = 2 * np.pi * (120 * time + 2 * np.sin(2 * np.pi * 2 * time))
    vowel = sum(np.sin(k * phase) / k for k in range(1, 25)) * np.sin(2 * np.pi * 2 * time) ** 2
    frames = (0.1 * vowel).astype(np.float32).reshape(-1, encoder.packet_ms * rate // 1000)
    library, settings = (
        libopus(encoder.library),
        encoder.settings | {api.SET_SIGNAL: api.SIGNAL_VOICE},
    )
    return any(map(library.has_fec, library.encode(frames, rate, settings)))


def _require_fec(encoder: OpusEncoder, rate: int) -> None:
    if _gives_fec(encoder, rate):
        return
    loss = encoder.settings[api.SET_EXPECTED_LOSS] / 100
    trials = {
        "bitrate": range(encoder.bitrate // 2000 * 2000 + 2000, 64001, 2000),
        "expected_loss": [percent / 100 for percent in range(5, 55, 5) if percent > 100 * loss],
    }
    remedies = []
    for name, values in trials.items():
        working = (v for v in values if _gives_fec(encoder.model_copy(update={name: v}), rate))
        if value := next(working, None):
            remedies.append(f"raise {name} to {value:g}")
    raise BadInput(
        f"libopus sends no FEC at {encoder.bitrate} bit/s with an expected loss of {loss:g}. "
        f"{' or '.join(remedies or ['raise both bitrate and expected_loss']).capitalize()}, "
        "or turn fec off."
    )


class OpusDecoder(_OpusBlock):
    """Decode Opus, into sound that lines up with the encoder's input.

    A lost packet is recovered from the next one's FEC, if that has any and arrives before the
    lost speech is played. Other losses are concealed, and marked as missing.

    The standard is RFC 6716, "Definition of the Opus Audio Codec".
    """

    conceal: Literal["plc", "silence"] = Field(
        "plc",
        description="The sound that fills a gap: plc is libopus's own concealment, and silence is "
        "zeros.",
    )
    complexity: int | None = Field(
        None,
        ge=0,
        le=10,
        description="The decoder's complexity. From 5 up, libopus uses deep concealment if it was "
        "built with it.",
    )

    @property
    def settings(self) -> dict[int, int]:
        """The value of each of the library's requests."""
        return {} if self.complexity is None else {api.SET_COMPLEXITY: self.complexity}

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_playable(inputs["packets"], "opus")
        library = libopus(self.library)
        if self.settings:
            try:
                library.decode([], [], np.zeros((0, 1), np.float32), _RATES[0], self.settings)
            except BadInput:
                raise BadInput(
                    f"{library.version} has no decoder complexity. Leave it out."
                ) from None
        return {"rate": rate} if (rate := inputs["packets"].get("rate")) else {}

    def process(self, packets: Packets) -> Audio:
        library, rate = libopus(self.library), packets.codec.facts["rate"]
        payloads, recovered = packets.payloads.tolist(), np.zeros(len(packets), bool)
        has_next = packets.position[1:] > 0
        in_time = packets.arrival[1:] <= packets.played[:-1] + SAME_TIME
        for row in np.flatnonzero(packets.missing[:-1] & has_next & in_time):
            if library.has_fec(payloads[row + 1]):
                payloads[row], recovered[row] = payloads[row + 1], True
        frames = np.empty((len(packets), round(packets.period * rate)), np.float32)
        for rows in packets.rows():
            own = slice(rows.start, rows.stop)
            library.decode(payloads[own], recovered[own].tolist(), frames[own], rate, self.settings)
        concealed = packets.missing & ~recovered
        if self.conceal == "silence":
            frames[concealed] = 0
        return lined_up(packets, frames, concealed)
