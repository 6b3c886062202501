"""Other voices, microphones and rooms, made from the log mel spectra of the training speech."""

import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..streams import Features
from ..streams.ragged import offsets_of

TEMPO, TEMPO_FRAMES = 0.2, 15
"""The deviation of the log of the pace, and the frames in which that changes."""
WARP = (0.008, 0.021, 0.026, 0.021)
"""The deviations of the shift at even places along the mel scale, as shares of the band."""
TILT = 0.6
"""The deviation of a microphone's tilt, in nats."""
NOISE_CHANCE, NOISE_NATS = 0.4, (3, 10)
"""The chance that noise is added, and the range of its level under the channels' peaks, in nats."""


class Perturb(Block):
    """Give each utterance of `fbank` a random pace, voice, microphone and background noise.

    A learner that trains on such speech meets errors like those that new speakers will cause. With
    `share: 0` on this node and `train: {NODE.share: 1}` on the learner, only the training speech is
    changed.

    The change of voice follows the idea of Jaitly and Hinton, "Vocal tract length perturbation
    (VTLP) improves speech recognition". The change of pace follows that of Ko et al., "Audio
    augmentation for speech recognition".
    """

    share: float = Field(1, ge=0, le=1, description="The chance that an utterance is changed.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_spectra(inputs["features"])
        return inputs["features"]

    def process(self, features: Features, rng: np.random.Generator) -> Features:
        require_whole(features)
        spectra = [
            perturbed(x, own)[0] if len(x) and own.random() < self.share else x
            for x, own in zip(
                features.split(features.values), rng.spawn(len(features.ids)), strict=True
            )
        ]
        offsets = offsets_of([len(x) for x in spectra])
        return Features.of(
            features.ids, offsets, np.concatenate(spectra), features.period, features.kind
        )


def perturbed(spectra: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return one utterance's (frames, channels) changed, and the old frame nearest each new one."""
    frames, channels = spectra.shape
    knots = np.arange(0, 3 * frames + TEMPO_FRAMES, TEMPO_FRAMES)
    pace = TEMPO * (0.7 * rng.normal() + rng.normal(size=len(knots)))
    times = np.append(0, np.exp(np.interp(np.arange(3 * frames), knots, pace)).cumsum())
    times = times[times <= frames - 1]
    before, part = times.astype(int), (times % 1).astype(np.float32)[:, None]
    x = (1 - part) * spectra[before] + part * spectra[np.ceil(times).astype(int)]

    places = np.linspace(0, 1, channels)
    shifts = (rng.normal() + 0.6 * rng.normal(size=len(WARP))) * np.array(WARP)
    warped = np.clip(places + np.interp(places, np.linspace(0, 1, len(WARP)), shifts), 0, 1)
    x = x @ np.maximum(1 - (channels - 1) * abs(places[:, None] - warped), 0).astype(np.float32)

    if rng.random() < NOISE_CHANCE:
        noise = x.max(axis=0).mean() - rng.uniform(*NOISE_NATS) + _curve(places, rng)
        x = np.log(np.exp(x) + np.exp(noise + 0.4 * rng.standard_normal(x.shape, np.float32)))
    return x + TILT * _curve(places, rng), np.rint(times).astype(int)


def _curve(places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a smooth random spectrum."""
    n = np.arange(1, 7)
    return (np.cos(np.pi * np.outer(places, n)) @ (rng.normal(size=6) / n**0.5)).astype(np.float32)


def require_spectra(features: Layout) -> None:
    """Refuse all but log mel spectra every 10 ms."""
    kind, period = features.get("kind", "fbank"), features.get("period", 0.01)
    if kind != "fbank" or not np.isclose(period, 0.01):
        raise BadInput(
            f"the features must be of kind fbank, every 10 ms, but are {kind}, every "
            f"{1000 * period:g} ms. Use the front end 'fbank', and decimate after this block."
        )


def require_whole(features: Features) -> None:
    """Refuse spectra with gaps, or with values that are no log energies."""
    require_spectra(features.layout())
    if not features.whole:
        raise BadInput(
            "this block needs every frame, but some were lost or dropped. Put the channel after it."
        )
    if not (abs(features.values) < 70).all():
        raise BadInput(
            "log energies must be numbers between -70 and 70, but some are not. "
            "Check the block that made them."
        )
