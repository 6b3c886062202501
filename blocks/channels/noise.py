"""A channel that adds noise to sound."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from pydantic import Field

from ..block import Channel
from ..errors import BadInput
from ..layout import Layout
from ..sound.files import Clip, duration, read
from ..sound.level import active_power
from ..streams import Audio

Draw = Callable[[int, np.random.Generator], np.ndarray]
"""A function that returns the given number of samples of noise."""


class Noise(Channel):
    """Add white or recorded noise to sound, at a set signal-to-noise ratio.

    The ratio holds for each utterance: the power of its speech while active (`active_power`), over
    the mean square of the noise added to it. An utterance of digital silence gets no noise.

    Active speech is found with the margin of ITU-T P.56, "Objective measurement of active speech
    level", but without that standard's hangover.
    """

    snr_db: float = Field(
        10,
        ge=-100,
        le=200,
        description="The ratio of the active speech's power to the noise's, in dB.",
    )
    recording: Path | None = Field(
        None,
        description="A sound file of noise, which is looped from a random start in each "
        "utterance. By default the noise is white.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if self.recording:
            duration(Clip(self.recording))  # refuses a missing file before anything is trained
        return inputs["audio"]

    def process(self, audio: Audio, rng: np.random.Generator) -> Audio:
        draw = self._looped(self.recording, audio.rate) if self.recording else _white
        waves = [
            mix(wave, draw(len(wave), rng), self.snr_db, audio.rate)
            for wave in audio.split(audio.samples)
        ]
        return Audio.of(audio.ids, waves, audio.rate).lose(audio.missing)

    @cached_property
    def _looped(self) -> Callable[[Path, int], Draw]:
        return cache(looped)


def looped(path: Path, rate: int) -> Draw:
    """Return a function that draws stretches of a recording, which starts again when it ends."""
    own, loop = read(Clip(path)), read(Clip(path), rate)
    # Silence is judged before resampling, which gives a constant some ripple at its ends.
    if len(loop) < 2 or np.ptp(own) == 0:
        raise BadInput(
            f"{path}: is silent, so it cannot be added at any signal-to-noise ratio. "
            "Give a recording of noise, or none for white noise."
        )
    loop -= loop.mean()
    # A stretch that lay wholly in a silent gap could not be brought to any level.
    change = abs(np.diff(loop))
    starts = np.flatnonzero(change >= 1e-4 * change.max())
    return lambda count, rng: loop[(rng.choice(starts) + np.arange(count)) % len(loop)]


def _white(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal(count, np.float32)


def mix(wave: np.ndarray, noise: np.ndarray, snr_db: float, rate: int) -> np.ndarray:
    """Return `wave` plus `noise`, with the noise scaled to lie `snr_db` under the active speech.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channels.noise import mix
        >>> wave = np.tile([1.0, -1.0], 400)  # a power of 1, so the noise gets an amplitude of 0.1
        >>> mix(wave, np.ones(800), snr_db=20, rate=8000)[:2].round(3).tolist()
        [1.1, -0.9]
    """
    energy = np.square(noise, dtype=np.float64).sum()
    if energy == 0:
        return wave
    gain = np.sqrt(active_power(wave, rate) * 10 ** (-snr_db / 10) * len(noise) / energy)
    return wave + (gain * noise).astype(np.float32)
