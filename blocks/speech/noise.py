"""Additive noise."""

from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import Field

from ..block import Channel
from ..errors import BadInput
from ..layout import Layout
from ..streams import Audio
from .level import active_power
from .sound_files import duration, read


class Noise(Channel):
    """Add white or recorded noise to sound, at a set signal-to-noise ratio.

    The ratio holds for each utterance: the power of its speech while active (`active_power`), over
    the mean square of the noise added to it. An utterance of digital silence gets no noise.
    """

    snr_db: float = Field(10, ge=-100, le=200, description="Active speech over noise, in dB.")
    recording: Path | None = Field(
        None,
        description="A sound file, looped from a random start in each utterance. Else white noise.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if self.recording:
            duration(self.recording)  # refuses a missing file before anything is trained
        return super().layout(inputs)

    def process(self, audio: Audio, rng: np.random.Generator) -> Audio:
        loop = self._loop(self.recording, audio.rate) if self.recording else None
        waves = []
        for wave in audio.split(audio.samples):
            if loop is None:
                noise = rng.standard_normal(len(wave), np.float32)
            else:
                noise = loop[(rng.integers(len(loop)) + np.arange(len(wave))) % len(loop)]
            waves.append(mix(wave, noise, self.snr_db, audio.rate))
        return Audio.of(audio.ids, waves, audio.rate)

    @cached_property
    def _loops(self) -> dict[int, np.ndarray]:
        return {}

    def _loop(self, path: Path, rate: int) -> np.ndarray:
        if rate not in self._loops:
            wave = read(path)
            # Checked before resampling, which would give a constant some ripple at its ends.
            if len(wave) == 0 or np.ptp(wave) == 0 or len(loop := read(path, rate)) < 2:
                raise BadInput(
                    f"{path}: is silent, so no level of it gives {self.snr_db:g} dB. "
                    "Give a recording of noise, or none for white noise."
                )
            self._loops[rate] = loop - loop.mean()
        return self._loops[rate]


def mix(wave: np.ndarray, noise: np.ndarray, snr_db: float, rate: int) -> np.ndarray:
    """`wave` plus `noise`, scaled to lie `snr_db` under the active speech."""
    energy = np.square(noise, dtype=np.float64).sum()
    if energy == 0:
        return wave
    gain = np.sqrt(active_power(wave, rate) * 10 ** (-snr_db / 10) * len(noise) / energy)
    return wave + (gain * noise).astype(np.float32)
