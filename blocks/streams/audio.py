"""The stream of waveforms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..layout import Layout
from .ragged import offsets_of
from .stream import Losable, Summary, loss_summary
from .view import View


@dataclass(frozen=True, kw_only=True, eq=False)
class Audio(Losable):
    """Mono sound, one row a sample."""

    audible = True

    samples: np.ndarray
    """The samples, (samples,) float32, where full scale is ±1."""
    rate: int
    missing: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """A flag for each sample that did not arrive, (samples,). By default, all arrived."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", np.ascontiguousarray(self.samples, np.float32))
        if not self.missing.any():
            object.__setattr__(self, "missing", np.zeros(len(self), bool))
        super().__post_init__()

    @classmethod
    def of(cls, ids: Sequence[str], waves: Sequence[np.ndarray], rate: int) -> Self:
        """Return a batch from one waveform per utterance."""
        offsets = offsets_of([len(wave) for wave in waves])
        samples = np.concatenate([np.empty(0, np.float32), *waves])
        return cls(ids=tuple(ids), offsets=offsets, samples=samples, rate=rate)

    @property
    def period(self) -> float:
        """The seconds from one sample to the next."""
        return 1 / self.rate

    def lose(self, lost: np.ndarray) -> Self:
        """Return the sound with the lost samples set to zero and marked as missing."""
        return self.replace(samples=np.where(lost, 0, self.samples), missing=self.missing | lost)

    def layout(self) -> Layout:
        return {"rate": self.rate}

    def summary(self) -> Summary:
        return {"seconds": len(self) / self.rate} | loss_summary(self, self.missing, "samples")

    def view(self) -> View:
        return View(
            period=self.period,
            sound=self.samples,
            lost=self.missing,
            lost_title="sound that did not arrive",
        )
