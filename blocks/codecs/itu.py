"""The telephone codecs G.711 and G.722, by FFmpeg through PyAV."""

from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..streams import Audio, Codec, Packets
from ..streams.packet_layouts import packet_layout, require_playable
from .frames import encoded, lined_up, require_rate

_FULL_SCALE = 32768


class _Standard(NamedTuple):
    ffmpeg_name: str
    rate: int
    lag: int
    """The samples by which the decoder's output lags the encoder's input."""


_STANDARDS = {
    "G.711 mu-law": _Standard("pcm_mulaw", 8000, 0),
    "G.711 A-law": _Standard("pcm_alaw", 8000, 0),
    "G.722": _Standard("g722", 16000, 22),
}


def _context(standard: _Standard, mode: Literal["r", "w"]) -> Any:
    import av  # slow to import

    context: Any = av.CodecContext.create(standard.ffmpeg_name, mode)
    context.sample_rate, context.layout, context.format = standard.rate, "mono", "s16"
    return context


def _encode(standard: _Standard, frames: np.ndarray) -> list[bytes]:
    import av

    steps = np.rint(frames * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)
    sound = av.AudioFrame.from_ndarray(steps.reshape(1, -1), format="s16", layout="mono")
    sound.sample_rate, context = standard.rate, _context(standard, "w")
    data = b"".join(map(bytes, [*context.encode(sound), *context.encode(None)]))
    size = 8000 * frames.shape[1] // standard.rate  # Both codecs give 8,000 bytes a second.
    return [data[start : start + size] for start in range(0, size * len(frames), size)]


def _decode(packets: Packets) -> Audio:
    import av

    standard, payloads = _STANDARDS[packets.codec.name], packets.payloads.tolist()
    frames = np.zeros((len(packets), round(packets.period * standard.rate)), np.float32)
    for rows in packets.rows():
        if arrived := [row for row in rows if payloads[row]]:
            data = av.Packet(b"".join(payloads[row] for row in arrived))
            steps = [sound.to_ndarray()[0] for sound in _context(standard, "r").decode(data)]
            frames[arrived] = np.concatenate(steps).reshape(len(arrived), -1) / _FULL_SCALE
    return lined_up(packets, frames, packets.missing)


class _Encoder(Block):
    packet_ms: Literal[10, 20, 30, 40, 50, 60] = Field(
        20, description="The length of the speech in a packet."
    )

    @property
    def codec(self) -> str:
        raise NotImplementedError

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        rate = _STANDARDS[self.codec].rate
        require_rate(inputs["audio"], self.codec, [rate])
        return packet_layout(self.codec, self.packet_ms / 1000, rate=rate)

    def process(self, audio: Audio) -> Packets:
        self.layout({"audio": audio.layout()})
        standard, period = _STANDARDS[self.codec], self.packet_ms / 1000
        lookahead, facts = standard.lag / standard.rate, {"rate": standard.rate}
        codec = Codec(name=self.codec, period=period, lookahead=lookahead, facts=facts)
        return encoded(audio, codec, partial(_encode, standard))


class G711Encoder(_Encoder):
    """Encode sound at 8 kHz with G.711, in 64 kbit/s.

    The standard is ITU-T G.711, "Pulse code modulation (PCM) of voice frequencies".
    """

    law: Literal["mu", "a"] = Field("mu", description="The companding law.")

    @property
    def codec(self) -> str:
        return "G.711 mu-law" if self.law == "mu" else "G.711 A-law"


class G722Encoder(_Encoder):
    """Encode sound at 16 kHz with G.722, in 64 kbit/s.

    The standard is ITU-T G.722, "7 kHz audio-coding within 64 kbit/s".
    """

    @property
    def codec(self) -> str:
        return "G.722"


class G711Decoder(Block):
    """Decode G.711 of either law. Lost sound is silence, and is marked for `repeat_pitch`.

    The standard is ITU-T G.711, "Pulse code modulation (PCM) of voice frequencies".
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_playable(inputs["packets"], "G.711 mu-law", "G.711 A-law")
        return {"rate": 8000}

    def process(self, packets: Packets) -> Audio:
        return _decode(packets)


class G722Decoder(Block):
    """Decode G.722. Lost sound is silence, and is marked for `repeat_pitch`.

    The standard is ITU-T G.722, "7 kHz audio-coding within 64 kbit/s". The decoder's state is not
    updated during a gap, so the sound just after one is distorted too.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_playable(inputs["packets"], "G.722")
        return {"rate": 16000}

    def process(self, packets: Packets) -> Audio:
        return _decode(packets)
