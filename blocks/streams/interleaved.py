"""A stream that is sent in another order than its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..layout import Layout
from .codewords import Codewords, Received
from .features import Features
from .stream import Losable, Ratio, Stream, Summary, Unit


def sending_order(stream: Stream, parts: int, depth: int) -> np.ndarray:
    """Return the unit sent in each place by a convolutional interleaver, closed up at the ends.

    A whole frame t is held back by depth × (t mod depth) frames. Where a frame is cut into `parts`,
    part j is held back by j mod depth frames.
    """
    position, part = stream.position.repeat(parts), np.tile(np.arange(parts), len(stream))
    due = position + (depth * (position % depth) if parts == 1 else part % depth)
    return np.lexsort((part, due, stream.spread(np.arange(len(stream.ids))).repeat(parts)))


class Permutation:
    """A stream's `sending_order`, sorted once for all the arrays that it moves."""

    def __init__(self, stream: Stream, parts: int, depth: int) -> None:
        self.parts, self.order = parts, sending_order(stream, parts, depth)

    def as_sent(self, rows: np.ndarray) -> np.ndarray:
        """Put (frames, columns) into the order of sending."""
        return self._units(rows)[self.order].reshape(rows.shape)

    def as_before(self, rows: np.ndarray) -> np.ndarray:
        """Undo `as_sent`."""
        units = self._units(rows)
        restored = np.empty_like(units)
        restored[self.order] = units
        return restored.reshape(rows.shape)

    def _units(self, rows: np.ndarray) -> np.ndarray:
        return rows.reshape(-1, rows.shape[1] // self.parts)


def frames_late(parts: int, depth: int) -> int:
    """Return the delay of dealing the parts of each frame out over `depth` frames."""
    return min(parts, depth) - 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Interleaved(Losable):
    """A stream that is sent in another order. A row is what is sent in one frame's time."""

    holds: ClassVar[type[Stream]] = Stream

    inner: Any
    """The stream in its original order."""
    depth: int
    unit: Unit

    @property
    def period(self) -> float:
        return self.inner.period

    def parts(self, unit: Unit) -> int:
        return self.inner.parts(unit)

    def delays(self) -> np.ndarray:
        """Return each utterance's delay in seconds, at the sender and the receiver together."""
        parts = self.parts(self.unit)
        if parts > 1:
            # Closing up the ends shifts all parts alike, which is no wait.
            return np.full(len(self.ids), self.period * frames_late(parts, self.depth))
        late = np.arange(len(self)) - sending_order(self, parts, self.depth)
        return self.period * np.array([np.ptp(cut) if len(cut) else 0 for cut in self.split(late)])

    def _permutation(self) -> Permutation:
        return Permutation(self, self.parts(self.unit), self.depth)

    def _with_losses(self, lost: np.ndarray) -> Any:
        parts, lost = self.parts(self.unit), lost if lost.ndim == 2 else lost[:, None]
        finest = max(parts, lost.shape[1])
        own = self._permutation().as_before(lost.repeat(finest // lost.shape[1], axis=1))
        inner = self.inner.lose(own if finest > 1 else own.ravel())
        return interleaved(inner, self.depth, self.unit)

    def keep(self, mask: np.ndarray) -> Self:
        return super().keep(mask).replace(inner=self.inner.keep(mask))

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        inner = [b.inner.replace(ids=b.ids, offsets=b.offsets) for b in batches]
        return super().join(batches).replace(inner=cls.holds.join(inner))

    def layout(self) -> Layout:
        return self.inner.layout()

    def summary(self) -> Summary:
        delay = Ratio(1000 * float(self.delays().sum()), len(self.ids))
        return {"frames": len(self), "delay in ms": delay}


class InterleavedFeatures(Interleaved):
    """An interleaved stream of features."""

    holds, parts = Features, Losable.parts

    def lose(self, lost: np.ndarray) -> Self:
        return self._with_losses(lost)


class InterleavedReceived(Interleaved):
    """An interleaved stream of received codewords."""

    holds = Received

    def lose(self, lost: np.ndarray) -> Self:
        return self._with_losses(lost)


class InterleavedCodewords(Interleaved):
    """An interleaved stream of codewords."""

    holds = Codewords

    def through(self, channel: Callable[[Codewords], Received]) -> Interleaved:
        """Give a channel the bits in the order of sending, and return what it makes of them."""
        permutation = self._permutation()
        arrived = channel(self.inner.replace(bits=permutation.as_sent(self.inner.bits)))
        values, gains = map(permutation.as_before, (arrived.values, arrived.gains))
        return interleaved(arrived.replace(values=values, gains=gains), self.depth, self.unit)

    def lose(self, lost: np.ndarray) -> InterleavedReceived:
        return self._with_losses(lost)


def interleaved_type(kind: type) -> type[Interleaved]:
    """Return the type that a stream of this type has once it is interleaved."""
    return next(each for each in Interleaved.__subclasses__() if issubclass(kind, each.holds))


def interleaved(inner: Stream, depth: int, unit: Unit) -> Interleaved:
    """Return the stream as it is sent with this depth."""
    kind = interleaved_type(type(inner))
    return kind(ids=inner.ids, offsets=inner.offsets, inner=inner, depth=depth, unit=unit)
