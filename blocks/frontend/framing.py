"""Cutting utterances into windowed frames, which every front end does first."""

from collections.abc import Iterator
from typing import ClassVar

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..streams import Audio, Features
from ..streams.ragged import offsets_of
from ..streams.stream import Stream

_FRAMES_AT_ONCE = 8192  # bounds the memory that `analyse` needs
_SAMPLES_AT_ONCE = 2**17  # frames and their spectra then fit the processor's cache


def frame_starts(offsets: np.ndarray, window: int, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's first sample, and the offsets of the utterances among the frames.

    `step` need not be whole: a frame starts at the nearest sample, so the period does not drift.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.frontend.framing import frame_starts
        >>> starts, offsets = frame_starts(np.array([0, 400, 600]), window=200, step=80)
        >>> starts.tolist(), offsets.tolist()
        ([0, 80, 160, 400], [0, 3, 4])
    """
    spare = np.diff(offsets) - window
    counts = np.where(spare < 0, 0, spare // step + 1).astype(np.int64)
    frames = Stream(ids=("",) * len(counts), offsets=offsets_of(counts))
    within = np.rint(frames.position * step).astype(np.int64)
    return frames.spread(offsets[:-1]) + within, frames.offsets


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def cut_frames(
    samples: np.ndarray,
    starts: np.ndarray,
    taper: np.ndarray,
    preemphasis: np.float32,
    remove_dc: bool,
    frames: np.ndarray,
) -> None:
    """Write windowed frames, which must lie within `samples`, at the start of `frames`' rows.

    As in HTK, each frame is pre-emphasized on its own.
    """
    window = len(taper)
    for f in range(len(starts)):
        x = samples[starts[f] : starts[f] + window]
        total = np.float32(0)
        for n in range(window):
            total += x[n] - x[0]  # exact for a constant, which must leave nothing behind
        mean = x[0] + total / np.float32(window) if remove_dc else np.float32(0)
        frames[f, 0] = taper[0] * (np.float32(1) - preemphasis) * (x[0] - mean)
        for n in range(window - 1):
            frames[f, n + 1] = taper[n + 1] * ((x[n + 1] - mean) - preemphasis * (x[n] - mean))


class FrontEnd(Block):
    """A block that turns each frame of sound into features. It defines `analyse` and `width`."""

    kind: ClassVar[str]

    period_ms: float = Field(10, ge=1, le=1000, description="The time from one frame to the next.")
    window_ms: float = Field(25, ge=1, le=1000, description="The length of the Hamming window.")
    preemphasis: float = Field(
        0.97,
        ge=0,
        le=1,
        description="The factor k of the pre-emphasis filter 1 − k/z. 0 turns it off.",
    )
    remove_dc: bool = Field(True, description="Subtract each frame's mean first.")

    @property
    def width(self) -> int:
        """The number of features in a frame."""
        raise NotImplementedError

    def analyse(self, audio: Audio, starts: np.ndarray) -> np.ndarray:
        """Return the features, (width, frames), of the frames that begin at these samples."""
        raise NotImplementedError

    def window(self, rate: int) -> int:
        """Return the number of samples in a frame, rounded down as in HTK."""
        return int(round(self.window_ms * rate / 1000, 6))

    def frames(self, audio: Audio, starts: np.ndarray, size: int) -> Iterator[np.ndarray]:
        """Yield the windowed frames that begin at these samples, padded with zeros to `size`.

        They come a few at a time, as (frames, size) float32, and each lot overwrites the last.
        """
        taper = np.hamming(self.window(audio.rate)).astype(np.float32)
        few, preemphasis = max(1, _SAMPLES_AT_ONCE // size), np.float32(self.preemphasis)
        frames = np.zeros((few, size), np.float32)
        for first in range(0, len(starts), few):
            some = starts[first : first + few]
            cut_frames(audio.samples, some, taper, preemphasis, self.remove_dc, frames)
            yield frames[: len(some)]

    def check_rate(self, rate: int) -> None:
        """Raise BadInput if the settings cannot work at this sample rate."""
        if self.window(rate) < 2:
            raise BadInput(
                f"window_ms must span at least two samples at {rate} Hz, "
                f"but is {self.window_ms:g}. Lengthen the window."
            )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if rate := inputs.get("audio", {}).get("rate"):
            self.check_rate(rate)
        return {"period": self.period_ms / 1000, "width": self.width, "kind": self.kind}

    def process(self, audio: Audio) -> Features:
        self.check_rate(audio.rate)
        step = self.period_ms * audio.rate / 1000
        starts, offsets = frame_starts(audio.offsets, self.window(audio.rate), step)
        values = np.empty((len(starts), self.width), np.float32)
        for first in range(0, len(starts), _FRAMES_AT_ONCE):
            rows = slice(first, first + _FRAMES_AT_ONCE)
            values[rows] = self.analyse(audio, starts[rows]).T
        features = Features.of(audio.ids, offsets, values, self.period_ms / 1000, self.kind)
        if not audio.missing.any():
            return features
        # As after concealment, such a frame is missing but keeps its values and its weight.
        lost_so_far = offsets_of(audio.missing)
        touched = lost_so_far[starts + self.window(audio.rate)] > lost_so_far[starts]
        return features.replace(missing=touched)
