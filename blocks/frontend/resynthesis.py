"""Speech from decoded LSFs, to hear what a channel did to them."""

import numba
import numpy as np

from ..block import Block
from ..errors import BadInput
from ..layout import Layout, require_lsf
from ..mathematics.lsf import lpc_from_lsf, ordered
from ..mathematics.spectra import aligned
from ..streams import Audio, Features

SUBFRAMES = 5
"""The number of filters in each frame, between which the LSFs are interpolated."""


class Resynthesize(Block):
    """Filter the original speech's residual by decoded LSFs, for listening.

    The residual is `audio` through the inverse filter of `reference`, its own LSFs. It crosses no
    channel, so the result shows the harm done to the spectrum alone, and is no receiver's output.

    The inverse filter and the all-pole filter are those of Makhoul, "Linear prediction: A tutorial
    review".
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_lsf(reference=inputs["reference"], test=inputs["test"])
        return inputs["audio"]

    def process(self, test: Features, reference: Features, audio: Audio) -> Audio:
        self.layout({"test": test.layout(), "reference": reference.layout(), "audio": {}})
        step = reference.period * audio.rate
        if (reference.lengths > audio.lengths / step + 1).any():
            raise BadInput("'reference' is longer than 'audio'. Take it from that audio.")
        waves = [wave.copy() for wave in audio.split(audio.samples)]
        tracks = reference.split(np.hstack([reference.values, aligned(reference, test)]))
        for wave, track in zip(waves, tracks, strict=True):
            if len(track):
                # Each filter's time, counted in frames from the middle of the first.
                times = (np.arange(len(wave) * SUBFRAMES // step + 1) + 0.5) / SUBFRAMES - 0.5
                lsf = np.array([np.interp(times, np.arange(len(track)), c) for c in track.T]).T
                ours, theirs = (lpc_from_lsf(ordered(half)).T.copy() for half in np.hsplit(lsf, 2))
                _refilter(wave, ours, theirs, step / SUBFRAMES)
        return Audio.of(audio.ids, waves, audio.rate)


@numba.njit(cache=True, nogil=True)
def _refilter(wave: np.ndarray, zeros: np.ndarray, poles: np.ndarray, step: float) -> None:
    """Filter `wave` through A(z) / Â(z), in place.

    Sound is clipped at full scale, or at the original's peak.
    """
    x, y, peak = wave.copy(), np.zeros(len(wave)), 1.0
    for t in range(len(x)):
        row, total, peak = min(int(t / step), len(zeros) - 1), float(x[t]), max(peak, abs(x[t]))
        for k in range(1, min(zeros.shape[1], t + 1)):
            total += zeros[row, k] * x[t - k] - poles[row, k] * y[t - k]
        wave[t] = y[t] = min(max(total, -peak), peak)
