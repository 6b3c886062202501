"""A batch of utterances, held as flat arrays with one row a frame."""

import dataclasses
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from ..errors import BadInput
from ..layout import Layout
from .ragged import Ragged, offsets_of, read_only
from .view import View


class Ratio(NamedTuple):
    """A mean, kept as two sums so that batches add up."""

    total: float
    over: float


Summary = dict[str, float | Ratio]
Unit = Literal["frame", "symbol", "bit"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Stream:
    """A batch of utterances that travels on an edge.

    Utterance u holds rows offsets[u] to offsets[u + 1] of every other array or `Ragged` field. The
    remaining fields describe the whole batch. All arrays are read-only.
    """

    may_be_infinite: ClassVar[tuple[str, ...]] = ()
    """The fields in which infinity has a meaning, and so is no fault."""

    audible: ClassVar[bool] = False
    """Whether its view has sound, so that the report plays this edge for the compared points."""

    ids: tuple[str, ...]
    offsets: np.ndarray

    def __post_init__(self) -> None:
        if len(self.offsets) != len(self.ids) + 1:
            raise ValueError(f"{len(self.ids)} utterances cannot have {len(self.offsets)} offsets")
        for name, array in {"offsets": self.offsets, **self._rows()}.items():
            if name != "offsets" and len(array) != len(self):
                raise ValueError(f"{name} has {len(array)} rows, but there are {len(self)} frames")
            if isinstance(array, np.ndarray):
                object.__setattr__(self, name, read_only(array))

    def _rows(self) -> dict[str, Any]:
        fields = ((f.name, getattr(self, f.name)) for f in dataclasses.fields(self))
        return {k: v for k, v in fields if isinstance(v, np.ndarray | Ragged) and k != "offsets"}

    def __len__(self) -> int:
        return int(self.offsets[-1])

    @property
    def lengths(self) -> np.ndarray:
        """The number of rows in each utterance."""
        return np.diff(self.offsets)

    @property
    def position(self) -> np.ndarray:
        """Each row's place in its utterance."""
        return np.arange(len(self)) - self.spread(self.offsets[:-1])

    def spread(self, per_utterance: np.ndarray) -> np.ndarray:
        """Repeat one value per utterance over that utterance's rows."""
        return np.repeat(per_utterance, self.lengths, axis=0)

    def sums(self, per_row: np.ndarray) -> np.ndarray:
        """Add up rows within each utterance, in double precision."""
        totals = np.zeros((len(self.ids), *per_row.shape[1:]))
        held = self.lengths > 0
        dtype = np.uint32 if per_row.dtype == bool else np.float64  # Flags are quicker to count.
        totals[held] = np.add.reduceat(per_row, self.offsets[:-1][held], axis=0, dtype=dtype)
        return totals

    def nearest(self, marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest marked rows before and after each row in its utterance, or else -1."""
        rows = np.arange(len(self))
        before = np.maximum.accumulate(np.where(marked, rows, -1))
        after = np.minimum.accumulate(np.where(marked, rows, len(self))[::-1])[::-1]
        before[before < self.spread(self.offsets[:-1])] = -1
        after[after >= self.spread(self.offsets[1:])] = -1
        return before, after

    def split(self, per_row: np.ndarray) -> list[np.ndarray]:
        """Cut rows into one array per utterance."""
        return [per_row[a:b] for a, b in zip(self.offsets[:-1], self.offsets[1:], strict=True)]

    def replace(self, **changes: Any) -> Self:
        """Return a stream like this one, with some fields changed."""
        return dataclasses.replace(self, **changes)

    def keep(self, mask: np.ndarray) -> Self:
        """Return only the rows where `mask` is true."""
        rows = {name: array[mask] for name, array in self._rows().items()}
        return self.replace(offsets=offsets_of(mask)[self.offsets], **rows)

    def select(self, chosen: np.ndarray) -> Self:
        """Return a batch of the utterances where `chosen` is true."""
        kept = self.keep(self.spread(chosen))
        ids = tuple(itertools.compress(self.ids, chosen))
        return kept.replace(ids=ids, offsets=kept.offsets[np.append(chosen, True)])

    def utterance(self, place: int) -> Self:
        """Return a batch that holds only the utterance at this place."""
        return self.select(np.arange(len(self.ids)) == place)

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """Return one batch made of several."""
        first = batches[0]
        if any(batch.layout() != first.layout() for batch in batches):
            raise BadInput(f"batches of {cls.__name__} differ in period, width or kind")
        rows = {name: _joined([getattr(b, name) for b in batches]) for name in first._rows()}
        return first.replace(
            ids=tuple(name for batch in batches for name in batch.ids),
            offsets=offsets_of(np.concatenate([batch.lengths for batch in batches])),
            **rows,
        )

    def layout(self) -> Layout:
        """Return the facts that `Block.layout` predicts, as they turned out."""
        return {}

    def summary(self) -> Summary:
        """Return this edge's metrics. Numbers add up over batches, as do the parts of a Ratio."""
        return {"frames": len(self)}

    def view(self) -> View:
        """Say how the report is to show this batch, which holds one utterance."""
        return View()

    def arrays(self) -> dict[str, np.ndarray]:
        """Return what a probe saves: the rows and plain facts, but no model that travels along."""
        saved: dict[str, np.ndarray] = {}
        for name, value in vars(self).items():
            if isinstance(value, Ragged | Stream):
                parts = value.arrays() if isinstance(value, Stream) else vars(value)
                saved |= {f"{name}.{part}": array for part, array in parts.items()}
            elif isinstance(value, np.ndarray | str | Real) and name != "offsets":
                saved[name] = np.asarray(value)
        return {name: array for name, array in saved.items() if not array.dtype.hasobject}

    def delivered(self) -> "Stream":
        """Return what a perfect channel makes of this stream, which may be of another type."""
        return self


def _joined(fields: list[Any]) -> np.ndarray | Ragged:
    if isinstance(fields[0], Ragged):
        return type(fields[0]).join(fields)
    row = np.broadcast_shapes(*(array.shape[1:] for array in fields))
    return np.concatenate([np.broadcast_to(array, (len(array), *row)) for array in fields])


@dataclass(frozen=True, kw_only=True, eq=False)
class Losable(Stream):
    """A stream that a loss channel can act on."""

    def parts(self, unit: Unit) -> int:
        """Return how many of these units a row has. A type with symbols or bits overrides this."""
        return 1

    def lose(self, lost: np.ndarray) -> Stream:
        """Return the stream after the loss of what `lost` marks, (rows,) or (rows, parts)."""
        raise NotImplementedError

    def delivered(self) -> Stream:
        return self.lose(np.zeros(len(self), bool))


def loss_summary(stream: Stream, lost: np.ndarray, rows: str = "frames") -> Summary:
    """Return the share of rows lost, and the mean length of a run of them. `rows` names them."""
    opens = lost.copy()
    opens[1:] &= ~lost[:-1]
    starts = stream.offsets[:-1][stream.lengths > 0]
    opens[starts] = lost[starts]
    count = int(np.count_nonzero(lost))
    return {
        f"share of {rows} erased": Ratio(count, len(stream)),
        f"mean burst in {rows}": Ratio(count, int(np.count_nonzero(opens))),
    }
