"""Feature vectors, with what the receiver knows about how far to trust them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..layout import Layout
from .stream import Losable, Ratio, Stream, Summary, loss_summary
from .view import View


@dataclass(frozen=True, kw_only=True, eq=False)
class Features(Losable):
    """A stream with one feature vector for each frame."""

    values: np.ndarray
    """The feature vectors, (frames, width) float32."""
    weights: np.ndarray
    """The papers' γ, float32: (frames, 1) for whole frames, or (frames, width)."""
    missing: np.ndarray
    """A flag for each frame that did not arrive, (frames,). It stays true after concealment."""
    numbers: np.ndarray
    """Each frame's place in its utterance as sent, whatever was dropped since: (frames,)."""
    period: float
    """The seconds from one frame to the next."""
    kind: str
    """The kind of the features, such as "plp"."""

    def __post_init__(self) -> None:
        values = np.ascontiguousarray(self.values, np.float32)
        weights = _columns(self.weights)
        if values.ndim != 2 or weights.shape[1:] not in ((1,), values.shape[1:]):
            raise ValueError(
                "values must be (frames, width) and weights (frames,) or (frames, width), "
                f"not {values.shape} and {weights.shape}"
            )
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "weights", weights)
        super().__post_init__()

    @classmethod
    def of(
        cls, ids: tuple[str, ...], offsets: np.ndarray, values: np.ndarray, period: float, kind: str
    ) -> Self:
        """Return a batch in which every frame is present and fully trusted."""
        return cls(
            ids=ids,
            offsets=offsets,
            values=values,
            weights=np.ones(len(values), np.float32),
            missing=np.zeros(len(values), bool),
            numbers=Stream(ids=ids, offsets=offsets).position,
            period=period,
            kind=kind,
        )

    @property
    def width(self) -> int:
        """The number of features in a frame."""
        return self.values.shape[1]

    @property
    def whole(self) -> bool:
        """Whether no frame was dropped, and something stands in for each that was lost."""
        unfilled = ~self.weights[self.missing].any(axis=1)
        return not (unfilled.any() or (self.numbers != self.position).any())

    def lose(self, lost: np.ndarray) -> Self:
        """Return the features with the lost frames marked as missing, at value and weight zero."""
        values, weights = self.values.copy(), self.weights.copy()
        values[lost] = weights[lost] = 0
        return self.replace(values=values, weights=weights, missing=self.missing | lost)

    def last_received(self) -> np.ndarray:
        """Return, for each frame, the row of the latest frame of its utterance that arrived.

        Frames before the first arrival get that one. Where nothing arrived, each gets itself.
        """
        before, after = self.nearest(~self.missing)
        return np.where(before >= 0, before, np.where(after >= 0, after, np.arange(len(self))))

    def next_received(self) -> np.ndarray:
        """Return, for each frame, the row of the next frame of its utterance that arrived.

        Frames after the last arrival get that one. Where nothing arrived, each gets itself.
        """
        before, after = self.nearest(~self.missing)
        return np.where(after >= 0, after, np.where(before >= 0, before, np.arange(len(self))))

    def filled(self, values: np.ndarray, weights: np.ndarray | float = 1.0) -> Self:
        """Return the stream after concealment, with these values and weights for all frames.

        A frame that arrived keeps its own weight as a factor. An utterance of which nothing
        arrived keeps weight zero, since nothing can be known about it.
        """
        heard = self.spread(self.sums(~self.missing) > 0)
        trust = np.where(self.missing[:, None], heard[:, None], self.weights)
        return self.replace(values=values, weights=trust * _columns(weights))

    def layout(self) -> Layout:
        return {"period": self.period, "width": self.width, "kind": self.kind}

    def summary(self) -> Summary:
        weight = Ratio(float(self.weights.sum()) / self.weights.shape[1], len(self))
        return super().summary() | loss_summary(self, self.missing) | {"mean weight": weight}

    def view(self) -> View:
        """Return a view in which dropped frames leave gaps, and values of no weight are unknown."""

        def in_place(rows: np.ndarray, gap: float) -> np.ndarray:
            placed = np.full((self.numbers.max(initial=-1) + 1, *rows.shape[1:]), gap, rows.dtype)
            placed[self.numbers] = rows
            return placed

        return View(
            period=self.period,
            values=in_place(np.where(self.weights > 0, self.values, np.nan), np.nan),
            values_title=f"{self.kind} features",
            weights=in_place(self.weights, 0),
            weights_title="weights γ",
            lost=in_place(self.missing, True),
            lost_title="missing frames",
        )


def _columns(weights: np.ndarray | float) -> np.ndarray:
    array = np.ascontiguousarray(weights, np.float32)
    return array[:, None] if array.ndim == 1 else array
