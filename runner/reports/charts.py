"""Which figures a run has, and which of its values each one shows in which panel and curve."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest
from fadeline.graphs import Published
from fadeline.graphs.labels import ALL, as_numbers, chosen_labels
from fadeline.graphs.presentation import FigureDescription

from ..statistics.analysis import DIFFERENCE, Row
from ..statistics.results import Results
from .tables import main_rows

Labels = tuple[str, ...]


class Mark(NamedTuple):
    """One point of a curve. Its x is a label of an axis, or another metric's row."""

    x: str | Row
    y: Row


@dataclass(frozen=True)
class Chart:
    """A figure's description with nothing left open, and the values that it shows."""

    description: FigureDescription
    axes: dict[str, list[str]]
    """The labels of each axis that the figure shows."""
    alike: list[str]
    """The axes that change nothing in the figure, of which only one label is therefore shown."""
    panels: dict[Labels, dict[Labels, list[Mark]]]
    """The curves of each panel."""
    published: list[Published]

    @property
    def marks(self) -> list[Mark]:
        """The points of all curves."""
        return [m for curves in self.panels.values() for curve in curves.values() for m in curve]


def descriptions(results: Results) -> dict[str, FigureDescription]:
    """Return the graph's figures, or else one for each metric, and those that the analysis adds."""
    figures, by = dict(results.record.presentation.figures), results.record.analysis.by
    is_described = bool(figures)
    for metric, rows in main_rows(results).items():
        if rows[0].kind == DIFFERENCE or not is_described:
            figures[f"curves-{metric}"] = FigureDescription(y=metric)
        if by and rows[0].kind != DIFFERENCE:
            figures[f"curves-{metric}.by"] = FigureDescription(y=metric, by=by)
    return figures


def chart(results: Results, wanted: FigureDescription) -> Chart:
    """Sort the values into panels and curves, or raise BadInput if the run has none to show."""
    by = results.record.analysis.by
    if wanted.by and wanted.by != by:
        raise BadInput(f"it needs --by {wanted.by}.")
    axes = dict(results.axes) | ({by: [ALL]} if by and not wanted.by else {})
    for axis, labels in wanted.at.items():
        if not all(chosen_labels(axes[axis], [label]) for label in labels):
            # The run lacks labels that the title was written for.
            wanted = wanted.model_copy(update={"title": None})
        axes[axis] = chosen_labels(axes[axis], labels) or axes[axis]
    x_is_metric = wanted.x is not None and wanted.x not in axes
    ys = _rows(results, wanted.y, axes)
    xs = _rows(results, wanted.x, axes) if wanted.x and x_is_metric else {}
    tables = [t for t in results.record.published if t.metric == wanted.y]
    tables = tables if wanted.published and not x_is_metric else []
    needed = {wanted.x, wanted.along, *wanted.series, *wanted.panels}
    needed |= {axis for table in tables for axis in table.axes}
    alike = [a for a in axes if a not in needed and axes[a][1:] and _is_alike(a, [ys, xs])]
    first = next(iter(ys.values())).labels
    axes |= {axis: [first[axis]] for axis in alike}
    wanted = _completed(wanted, axes, results, x_is_metric)
    followed = wanted.along if x_is_metric else wanted.x
    if followed and axes[followed] != [ALL]:
        axes[followed] = [label for label in axes[followed] if label != ALL]

    panels: dict[Labels, dict[Labels, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    order = [*wanted.panels, *wanted.series, *filter(None, [followed])]
    for key, row in _in_order(ys, axes, order):
        x = xs.get(key) if x_is_metric else row.labels.get(wanted.x or "", "")
        if x is not None:
            panel = tuple(row.labels[axis] for axis in wanted.panels)
            curve = tuple(row.labels[axis] for axis in wanted.series)
            if wanted.errors:
                x, row = x if isinstance(x, str) else as_errors(x), as_errors(row)
            panels[panel][curve].append(Mark(x, row))
    if not panels:
        raise BadInput("no point has a value for both x and y.")
    return Chart(wanted, axes, alike, panels, tables)


def as_errors(row: Row) -> Row:
    """Return an accuracy as its error rate, whose kind is "errors". Other rows stay as they are."""
    if row.kind != "accuracy":
        return row
    whole = 100 if row.unit == "%" else 1
    value, high, low = (None if x is None else whole - x for x in (row.value, row.low, row.high))
    return replace(row, value=value, low=low, high=high, kind="errors")


def _rows(results: Results, metric: str, axes: dict[str, list[str]]) -> dict[Labels, Row]:
    """Return the rows of a metric that have a value at these labels."""
    rows = [row for row in results.rows if row.metric == metric]
    if not rows:
        known = dict.fromkeys(row.metric for row in results.rows)
        remedy = "It needs --baseline." if metric.endswith(DIFFERENCE) else suggest(metric, known)
        raise BadInput(f"the results have no '{metric}'. {remedy}")
    sets = {axis: set(labels) for axis, labels in axes.items()}
    found = {
        tuple(row.labels.values()): row
        for row in rows
        if row.value is not None and all(row.labels[axis] in sets[axis] for axis in axes)
    }
    if not found:
        raise BadInput(f"'{metric}' has no value at these points.")
    if len({(row.unit, row.kind) for row in found.values()}) > 1:
        raise BadInput(f"'{metric}' is not the same measure at all points. Choose some with 'at'.")
    return found


def _is_alike(axis: str, metrics: list[dict[Labels, Row]]) -> bool:
    """Tell whether every label of the axis has the same values."""
    for rows in metrics:
        values: dict[str, dict[Labels, float | None]] = defaultdict(dict)
        for row in rows.values():
            rest = tuple(label for other, label in row.labels.items() if other != axis)
            values[row.labels[axis]][rest] = row.value
        found = list(values.values())
        if rows and (len(found) < 2 or any(each != found[0] for each in found)):
            return False
    return True


def _completed(
    wanted: FigureDescription, axes: dict[str, list[str]], results: Results, x_is_metric: bool
) -> FigureDescription:
    """Give each axis that has several labels a role. Those that are left over make panels."""
    named = {wanted.x, wanted.along, *wanted.series, *wanted.panels}
    free = [axis for axis, labels in axes.items() if labels[1:] and axis not in named]
    own = [axis for axis in free if axis != wanted.by]
    numeric = [axis for axis in own if as_numbers(axes[axis])]
    x, along = wanted.x, wanted.along
    if x is None:
        across = [axis for axis in own if axis == results.record.columns]
        x = next(iter([*across, *numeric, *free]), None)
    elif x_is_metric and along is None:
        along = next(reversed(numeric), None)
    free = [axis for axis in free if axis not in (x, along)]
    series = wanted.series or [axis for axis in free if axis != wanted.by][-1:] or free[-1:]
    panels = [*wanted.panels, *(axis for axis in free if axis not in series)]
    return wanted.model_copy(update={"x": x, "along": along, "series": series, "panels": panels})


def _in_order(
    rows: dict[Labels, Row], axes: dict[str, list[str]], order: list[str]
) -> Iterator[tuple[Labels, Row]]:
    """Yield the rows that have these labels, sorted by the axes in `order`."""
    places = {axis: {label: n for n, label in enumerate(labels)} for axis, labels in axes.items()}
    shown = [(k, r) for k, r in rows.items() if all(r.labels[a] in places[a] for a in axes)]
    return iter(sorted(shown, key=lambda item: [places[a][item[1].labels[a]] for a in order]))


def best_trade_offs(marks: list[Mark], x_sign: int, y_sign: int) -> list[Mark]:
    """Return the marks that no other beats in one metric without losing in the other.

    A sign is 1 if a higher value is better, and -1 if a lower one is.
    """

    def scores(mark: Mark) -> tuple[float, float]:
        assert isinstance(mark.x, Row)
        return x_sign * (mark.x.value or 0), y_sign * (mark.y.value or 0)

    front: list[Mark] = []
    for mark in sorted(marks, key=scores, reverse=True):
        if not front or scores(mark)[1] > scores(front[-1])[1] or scores(mark) == scores(front[-1]):
            front.append(mark)
    return front
