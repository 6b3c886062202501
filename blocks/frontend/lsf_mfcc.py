"""From the LSFs that a speech coder sends, and its gain, to the cepstra that a recognizer wants."""

import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout, require_alike, require_lsf
from ..mathematics.cosine import cosine_transform
from ..mathematics.lsf import lpc_from_lsf, ordered
from ..streams import Audio, Features
from .cepstra import liftered
from .mel import FULL_SCALE, mel_filters, mel_points

GAIN = "log energy"
_LEAST_POWER = 1e-9
"""The floor of a frame's power, which is 90 dB under full scale."""
_CHANNELS, _LOW_HZ, _SIZE, _LIFTER = 23, 64, 256, 22
_FRAMES_AT_ONCE = 1024


class Gain(Block):
    """Give the log energy of the sound in each frame of another front end.

    LSFs describe only the shape of a spectrum, so a coder sends this beside them. The port `frames`
    sets the period and the number of frames.
    """

    window_ms: float = Field(
        25,
        ge=1,
        le=1000,
        description="The length of sound that is measured from each frame's start.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        period = {fact: value for fact, value in inputs["frames"].items() if fact == "period"}
        return period | {"width": 1, "kind": GAIN}

    def process(self, audio: Audio, frames: Features) -> Features:
        size = max(1, round(self.window_ms * audio.rate / 1000))
        powers = [np.zeros(0)]
        for wave, numbers in zip(
            audio.split(audio.samples), frames.split(frames.numbers), strict=True
        ):
            starts = (
                np.rint(numbers * frames.period * audio.rate).astype(np.int64).clip(0, len(wave))
            )
            ends = np.minimum(starts + size, len(wave))
            energy = np.append(0, np.square(wave, dtype=float).cumsum())
            powers.append((energy[ends] - energy[starts]) / np.maximum(ends - starts, 1))
        power = FULL_SCALE**2 * np.maximum(np.concatenate(powers), _LEAST_POWER)
        weights = frames.weights.max(axis=1)
        return frames.replace(values=np.log(power)[:, None], weights=weights, kind=GAIN)


class LsfMfcc(Block):
    """Turn the LSFs of `lsf`, with the log energy of `gain`, into mel-frequency cepstra.

    The spectrum 1 / |A|² is scaled to the frame's energy, and then treated as `mfcc` treats the
    spectrum of sound. So an error in the LSFs does not change the level. A frame has the least of
    its weights on the two ports.

    The cepstra are those of Davis and Mermelstein, "Comparison of parametric representations for
    monosyllabic word recognition in continuously spoken sentences".
    """

    cepstra: int = Field(
        12, ge=1, lt=_CHANNELS, description="The number of cepstra besides c0, which comes last."
    )
    rate: int = Field(
        8000,
        ge=4000,
        le=16000,
        description="The sample rate of the speech, which places the mel filters.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_lsf(lsf=inputs["lsf"])
        if (kind := inputs["gain"].get("kind", GAIN)) != GAIN:
            raise BadInput(f"'gain' must have kind {GAIN}, but has {kind}. Take it from 'gain'.")
        periods = {port: {"period": layout.get("period")} for port, layout in inputs.items()}
        require_alike(**periods)
        return inputs["lsf"] | {"width": self.cepstra + 1, "kind": "mfcc"}

    def process(self, lsf: Features, gain: Features) -> Features:
        if not (np.array_equal(lsf.offsets, gain.offsets) and (lsf.numbers == gain.numbers).all()):
            raise BadInput(
                "'lsf' and 'gain' must have the same frames. Drop none before this block."
            )
        filters = mel_filters(mel_points(_CHANNELS, _LOW_HZ, self.rate / 2), _SIZE, self.rate)
        transform = cosine_transform(self.cepstra, _CHANNELS)
        values = np.empty((len(lsf), self.cepstra + 1), np.float32)
        for first in range(0, len(lsf), _FRAMES_AT_ONCE):
            rows = slice(first, first + _FRAMES_AT_ONCE)
            response = np.fft.rfft(lpc_from_lsf(ordered(lsf.values[rows])), _SIZE, axis=0)
            power = 1 / (response.real**2 + response.imag**2 + 1e-12)
            spectrum = np.log(filters @ (power / power.mean(axis=0))) + gain.values[rows].T
            values[rows] = liftered(transform @ spectrum, _LIFTER).T
        weights = np.minimum(lsf.weights.min(axis=1), gain.weights[:, 0])
        values[weights == 0] = 0
        missing = lsf.missing | gain.missing
        return lsf.replace(values=values, weights=weights, missing=missing, kind="mfcc")
