"""What a run found about each metric: which variant leads, and by how much."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fadeline.graphs.labels import ALL, as_numbers, chosen_labels
from fadeline.graphs.redrawing import StoredGraph

from ..storage.progress import PointProgress
from ..storage.record import Analysis, Record
from .analysis import DIFFERENCE, Row, direction, negated, rows_of_group
from .samples import Utterances

MOST_METRICS = 4
"""A graph that does not choose its metrics gets findings for so many."""


@dataclass(frozen=True)
class Span:
    """The lowest and the highest value of a metric, where no leader can be named."""

    axes: dict[str, list[str]]
    """The labels of each axis that count."""
    lowest: Row
    highest: Row


@dataclass(frozen=True)
class Lead:
    """The best label of one axis and the second best, with the other axes pooled."""

    between: str
    compared: list[str]
    """The labels of that axis that count."""
    pooled: dict[str, list[str]]
    """The labels of the other axes that count."""
    leader: Row
    runner_up: Row
    level: list[str]
    """The labels that have the leader's value, its own included."""
    gap: Row
    """The paired difference, which is positive if the leader is better."""
    has_equal_passes: bool
    """If a stop rule gave the two different numbers of passes, the gap rests on fewer.

    It can then be negative.
    """
    others_ahead: dict[str, int]
    """At how many of the pooled points each other label is the best."""


def findings_of(record: Record, points: list[PointProgress], rows: list[Row]) -> list[Span | Lead]:
    """Return a finding for each metric that tells the points apart, or else for the first."""
    wanted = record.presentation.finding
    axes = {
        axis: chosen_labels(labels, wanted.at.get(axis, [])) or labels
        for axis, labels in record.axes.items()
    }
    sets = {axis: set(labels) for axis, labels in axes.items()}
    points = [p for p in points if all(p.point.labels[axis] in sets[axis] for axis in axes)]
    by = record.analysis.by
    own: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        counts = all(row.labels[axis] in sets[axis] for axis in axes)
        if counts and row.value is not None and (by is None or row.labels[by] == ALL):
            own[row.metric].append(row)
    metrics = [m for m in wanted.metrics if m in own]
    metrics = metrics or [m for m in record.metrics if m in own][:MOST_METRICS]
    between = wanted.between or _rivals(record, points, axes)
    leads = {}
    if between and _can_be_ranked(record, points, axes, between):
        comparison = _Comparison(record, points, axes, between)
        leads = {metric: comparison.lead(own[metric]) for metric in metrics}
    varying = [metric for metric in metrics if _varies(own[metric], between if leads else None)]
    return [leads.get(metric) or _span(axes, own[metric]) for metric in varying or metrics[:1]]


def _rivals(record: Record, points: list[PointProgress], axes: dict[str, list[str]]) -> str | None:
    """Return the axis of the baseline, or else the last one of names that can be ranked.

    The graph's own axes come before those that `--set` has added.
    """
    if record.analysis.baseline:
        return list(record.analysis.baseline)[-1]
    named = [a for a in axes if not as_numbers(axes[a]) and _can_be_ranked(record, points, axes, a)]
    sweep = StoredGraph(record.graph, record.axes, record.metrics).tree.get("sweep") or {}
    return next(reversed([axis for axis in named if axis in sweep] or named), None)


def _can_be_ranked(
    record: Record, points: list[PointProgress], axes: dict[str, list[str]], between: str
) -> bool:
    """Tell whether the axis has several labels, which have all met the same test sets."""
    if len(axes[between]) < 2 or not all(progress.passes for progress in points):
        return False
    for axis, labels in record.presentation.finding.at.items():
        # The graph asks for one label here, so other labels are not pooled in its place.
        if axis != between and len(labels) == 1 and len(axes[axis]) > 1:
            return False
    ids = {key: frozenset(source.ids) for key, source in record.sources.items()}
    test_sets = defaultdict(set)
    for progress in points:
        test_sets[progress.point.labels[between]].add(ids[progress.point.source])
    return len(set(map(frozenset, test_sets.values()))) == 1


def _span(axes: dict[str, list[str]], rows: list[Row]) -> Span:
    ordered = sorted(rows, key=_value)
    return Span(axes, ordered[0], ordered[-1])


def _value(row: Row) -> float:
    return row.value or 0


def _varies(rows: list[Row], between: str | None) -> bool:
    groups = _by_other_axes(rows, between) if between else [rows]
    return any(len({row.value for row in group}) > 1 for group in groups)


def _by_other_axes(rows: list[Row], between: str) -> Iterator[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(label for axis, label in row.labels.items() if axis != between)].append(row)
    return iter(groups.values())


class _Comparison:
    """The labels of one axis, each with its points pooled."""

    def __init__(
        self, record: Record, points: list[PointProgress], axes: dict[str, list[str]], between: str
    ) -> None:
        self.record = record.model_copy(update={"analysis": Analysis({}, None, [])})
        self.utterances, self.between = Utterances(self.record), between
        self.compared = axes[between]
        self.pooled = {axis: labels for axis, labels in axes.items() if axis != between}
        self.groups: dict[str, list[PointProgress]] = defaultdict(list)
        for progress in points:
            self.groups[progress.point.labels[between]].append(progress)
        self.rows = [row for label in self.groups for row in self._rows(label, label)]

    def _rows(self, label: str, rival: str) -> Iterator[Row]:
        groups = self.groups[label], self.groups[rival]
        return rows_of_group(self.record, self.utterances, {self.between: label}, *groups)

    def lead(self, at_points: list[Row]) -> Lead | None:
        """Return the lead in the metric of these rows, if its values can be ranked."""
        metric, sign = at_points[0].metric, direction(self.record, at_points[0])
        pooled = [row for row in self.rows if row.metric == metric and row.value is not None]
        # A label that lacks the metric at some points would be pooled over an easier set.
        is_whole = len(at_points) == sum(map(len, self.groups.values()))
        if not (sign and is_whole and pooled[1:]) or len({r.unit + r.kind for r in at_points}) > 1:
            return None
        leader, runner_up, *_ = sorted(pooled, key=lambda row: -sign * _value(row))
        best, second = leader.labels[self.between], runner_up.labels[self.between]
        gap = next(r for r in self._rows(best, second) if r.metric == f"{metric}.{DIFFERENCE}")
        if sign < 0:
            gap = negated(gap)
        winners: Counter[str] = Counter()
        for group in _by_other_axes(at_points, self.between):
            scores = {row.labels[self.between]: sign * _value(row) for row in group}
            if max(scores.values()) > scores[best]:
                winners[max(scores, key=scores.__getitem__)] += 1
        ahead = dict(winners.most_common())
        ours, theirs = ([p.passes for p in self.groups[label]] for label in (best, second))
        level = [row.labels[self.between] for row in pooled if row.value == leader.value]
        scope = self.between, self.compared, self.pooled
        return Lead(*scope, leader, runner_up, level, gap, ours == theirs, ahead)
