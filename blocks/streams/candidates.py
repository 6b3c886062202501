"""What a channel decoder tells a source decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .indices import Coded
from .stream import Losable, Ratio, Summary, loss_summary, offsets_of


@dataclass(frozen=True, eq=False)
class Lists:
    """Frame t's list is entries bounds[t] to bounds[t + 1], the likeliest first."""

    bounds: np.ndarray
    """(frames + 1,) int64."""
    indices: np.ndarray
    """(entries,) int64."""
    log_likelihoods: np.ndarray
    """(entries,) float32: log P(received | index), less that of the list's first."""

    def __post_init__(self) -> None:
        for name, array in list(vars(self).items()):
            view = array.view()
            view.flags.writeable = False
            object.__setattr__(self, name, view)

    @property
    def sizes(self) -> np.ndarray:
        """Entries in each frame's list."""
        return np.diff(self.bounds)

    def take(self, sizes: np.ndarray, frames: np.ndarray) -> "Lists":
        """The entries of the frames marked, cut into lists of these sizes."""
        entries = frames.repeat(self.sizes)
        return Lists(offsets_of(sizes), self.indices[entries], self.log_likelihoods[entries])


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidates(Coded, Losable):
    """For each frame, the indices still possible.

    A hard decoder lists one index or none, an erasure decoder several equals, and a soft decoder
    the best few. An empty list says nothing about its frame. Predictors and concealers act on
    `erased`, and the ML and MMSE decoders on the lists.
    """

    lists: Lists
    erased: np.ndarray
    """(frames,) true where the decoder does not vouch for its first candidate, or has none."""
    reliability: np.ndarray
    """(frames,) float32: λ, from 0 for a tie to 1 for a sure decision."""

    @classmethod
    def decided(cls, source: Coded, indices: np.ndarray, failed: np.ndarray) -> Self:
        """From a decoder that gives one index or none. An index that is never sent is a failure."""
        sure = ~failed & (indices < source.size)
        lists = Lists(offsets_of(sure), indices[sure], np.zeros(np.count_nonzero(sure), np.float32))
        return cls(**source.heritage(), lists=lists, erased=~sure, reliability=sure.astype("f4"))

    def best(self) -> np.ndarray:
        """Each frame's first candidate, or 0 where it has none."""
        first = np.append(self.lists.indices, 0).take(self.lists.bounds[:-1])
        return first * (self.lists.sizes > 0)

    def lose(self, lost: np.ndarray) -> Self:
        lists = self.lists.take(self.lists.sizes * ~lost, ~lost)
        return self.replace(
            lists=lists, erased=self.erased | lost, reliability=self.reliability * ~lost
        )

    def keep(self, mask: np.ndarray) -> Self:
        return super().keep(mask).replace(lists=self.lists.take(self.lists.sizes[mask], mask))

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        parts = [(b.lists.sizes, b.lists.indices, b.lists.log_likelihoods) for b in batches]
        sizes, *entries = map(np.concatenate, zip(*parts, strict=True))
        return super().join(batches).replace(lists=Lists(offsets_of(sizes), *entries))

    def summary(self) -> Summary:
        return (
            super().summary()
            | loss_summary(self, self.erased)
            | {
                "mean list": Ratio(len(self.lists.indices), len(self)),
                "frames with no list": int(np.count_nonzero(self.lists.sizes == 0)),
                "mean λ": Ratio(float(self.reliability.sum()), len(self)),
            }
        )
