"""The stream that a channel decoder passes to a source decoder."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .coded import Coded
from .ragged import Ragged, offsets_of
from .stream import Losable, Ratio, Summary, loss_summary
from .view import View


@dataclass(frozen=True, eq=False)
class Lists(Ragged):
    """Each frame's list of indices, with the likeliest first."""

    indices: np.ndarray
    """The indices of all lists, (entries,) int64."""
    log_likelihoods: np.ndarray
    """Each entry's log P(received | index), less that of its list's first: (entries,) float32."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidates(Coded, Losable):
    """A stream that lists, for each frame, the indices that are still possible.

    A hard decoder lists one index or none, an erasure decoder several equals, and a soft decoder
    the best few. An empty list says nothing about its frame. Predictors and concealers act on
    `erased`, and the ML and MMSE decoders on the lists.
    """

    lists: Lists
    erased: np.ndarray
    """A flag for each frame whose first candidate is unreliable or absent, (frames,)."""
    reliability: np.ndarray
    """Each frame's λ, from 0 for a tie to 1 for a sure decision: (frames,) float32."""

    @classmethod
    def decided(cls, source: Coded, indices: np.ndarray, failed: np.ndarray) -> Self:
        """Return the candidates of a decoder that gives one index or none.

        An index that is never sent counts as a failure.
        """
        sure = ~failed & (indices < source.size)
        lists = Lists(offsets_of(sure), indices[sure], np.zeros(np.count_nonzero(sure), np.float32))
        return cls(**source.heritage(), lists=lists, erased=~sure, reliability=sure.astype("f4"))

    def best(self) -> np.ndarray:
        """Return each frame's first candidate, or 0 where it has none."""
        first = np.append(self.lists.indices, 0).take(self.lists.bounds[:-1])
        return first * (self.lists.sizes > 0)

    def lose(self, lost: np.ndarray) -> Self:
        lists = self.lists.emptied(lost)
        return self.replace(
            lists=lists, erased=self.erased | lost, reliability=self.reliability * ~lost
        )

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

    def view(self) -> View:
        return View(
            period=self.period,
            weights=self.reliability[:, None],
            weights_title="reliability λ of each frame",
            lost=self.erased,
            lost_title="frames with no sure index",
        )
