"""Waveforms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..layout import Layout
from .stream import Stream, Summary, offsets_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Audio(Stream):
    """Mono sound, one row a sample."""

    samples: np.ndarray
    """(samples,) float32, where full scale is ±1."""
    rate: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", np.ascontiguousarray(self.samples, np.float32))
        super().__post_init__()

    @classmethod
    def of(cls, ids: Sequence[str], waves: Sequence[np.ndarray], rate: int) -> Self:
        """A batch from one waveform per utterance."""
        offsets = offsets_of([len(wave) for wave in waves])
        samples = np.concatenate([np.empty(0, np.float32), *waves])
        return cls(ids=tuple(ids), offsets=offsets, samples=samples, rate=rate)

    def layout(self) -> Layout:
        return {"rate": self.rate}

    def summary(self) -> Summary:
        return {"seconds": len(self) / self.rate}
