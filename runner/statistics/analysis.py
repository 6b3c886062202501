"""From counts to figures: for each point, pooled over points, split by a column, and paired."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest
from fadeline.graphs.labels import ALL
from fadeline.graphs.sweep import RESULT_COLUMNS

from ..storage.progress import PointProgress
from ..storage.record import Record, Speech, speech_of
from .intervals import difference, estimate
from .samples import Utterances

DIFFERENCE = "difference"


@dataclass(frozen=True)
class Row:
    """One figure at one point, with its 95 % interval."""

    labels: dict[str, str]
    metric: str
    unit: str
    value: float | None
    low: float | None
    high: float | None
    n: int
    kind: str
    """The kind of its tally, or "difference"."""
    speech: Speech
    interval_unit: str
    """What the interval takes to be independent: the utterance or the speaker."""

    @property
    def synthetic(self) -> bool:
        """Whether any of the speech behind it is synthetic."""
        return self.speech != "recorded"

    @property
    def significant(self) -> bool | None:
        """For a difference, whether its interval leaves out zero."""
        if self.kind != DIFFERENCE:
            return None
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def negated(row: Row) -> Row:
    """Return a difference as taken the other way round."""
    value, high, low = (x and -x for x in (row.value, row.low, row.high))
    return replace(row, value=value, low=low, high=high)


def axes_of(record: Record) -> dict[str, list[str]]:
    """Return the graph's axes with what the analysis adds, or refuse one that does not fit."""
    by, axes = record.analysis.by, dict(record.axes)
    for axis in record.analysis.pool:
        if axis not in axes:
            raise BadInput(f"There is no axis '{axis}' to pool. {suggest(axis, axes)}")
        if axis in record.analysis.baseline:
            raise BadInput(f"'{axis}' names the baseline, so it cannot be pooled.")
        if ALL in record.axes[axis]:
            raise BadInput(f"'{ALL}' is the label of pooled figures. Rename that case of '{axis}'.")
        axes[axis] = [*record.axes[axis], ALL]
    if by is not None:
        sources = record.sources.values()
        if by not in (known := [name for source in sources for name in source.columns]):
            raise BadInput(
                f"The test set has no column '{by}'. {suggest(by, dict.fromkeys(known))}"
            )
        if by in (*axes, *RESULT_COLUMNS):
            raise BadInput(f"'{by}' is a column of the results already. Rename one of the two.")
        axes[by] = [*sorted({label for s in sources for label in s.columns.get(by, [])}), ALL]
    return axes


def rows_of(record: Record, points: list[PointProgress]) -> Iterator[Row]:
    """Yield the figures of the whole passes run so far."""
    analysis, utterances = record.analysis, Utterances(record)
    groups = {tuple(progress.point.labels.items()): [progress] for progress in points}
    for progress in points if analysis.pool else ():
        pooled = progress.point.labels | dict.fromkeys(analysis.pool, ALL)
        groups.setdefault(tuple(pooled.items()), []).append(progress)
    groups = {key: group for key, group in groups.items() if all(p.passes for p in group)}
    for key, group in groups.items():
        rival = groups.get(tuple((dict(key) | analysis.baseline).items()), group)
        yield from rows_of_group(record, utterances, dict(key), group, rival)


def rows_of_group(
    record: Record,
    utterances: Utterances,
    group_labels: dict[str, str],
    group: list[PointProgress],
    rival: list[PointProgress],
) -> Iterator[Row]:
    """Yield the figures of some points together and, unless they are the rival, the differences."""
    ours = paired = utterances.sums(group, [p.passes for p in group])
    theirs = {}
    if rival is not group:
        # Only the passes that both ran met the same noise.
        both = [min(a.passes, b.passes) for a, b in zip(group, rival, strict=True)]
        if both != [p.passes for p in group]:
            paired = utterances.sums(group, both)
        theirs = utterances.sums(rival, both)
    speech = speech_of(record.sources[p.point.source] for p in group)
    both_speech = speech_of(record.sources[p.point.source] for p in group + rival)
    pairs = {tuple(c.values()): sample for c, sample in utterances.samples(group, rival)}
    for column, sample in utterances.samples(group):
        labels, pair = group_labels | column, pairs[tuple(column.values())]
        for metric, sums in ours.items():
            tally = sample.tally(sums)
            found, n = estimate(tally, sample.distinct(sums)), round(tally.n.sum())
            yield Row(labels, metric, tally.unit, *found, n, tally.kind, speech, sample.unit)
            other = None if "." in metric else theirs.get(metric)
            if other and (other.tally.unit, other.tally.kind) == (tally.unit, tally.kind):
                same = _steps(group, metric) == _steps(rival, metric)
                own = pair.tally(paired[metric])
                distinct = min(pair.distinct(paired[metric]), pair.distinct(other))
                found = difference(own, pair.tally(other), distinct, same)
                name, n = f"{metric}.{DIFFERENCE}", round(own.n.sum())
                yield Row(labels, name, tally.unit, *found, n, DIFFERENCE, both_speech, pair.unit)


def direction(record: Record, row: Row) -> int:
    """Return 1 if a higher value of the row's metric is better, -1 if a lower one, or else 0."""
    node = record.metrics.get(row.metric)
    if node and node.better_when:
        return 1 if node.better_when == "higher" else -1
    return {"accuracy": 1, "rate": -1}.get(row.kind, 0)


def _steps(group: list[PointProgress], metric: str) -> list[str | None]:
    return [progress.point.metrics.get(metric) for progress in group]
