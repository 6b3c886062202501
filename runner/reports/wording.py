"""Numbers and names as the results show them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from fadeline.graphs.document import show
from fadeline.graphs.labels import as_numbers

from ..statistics.analysis import DIFFERENCE, Row
from ..storage.record import Record

MOST_FURTHER_DIGITS = 8


class Names:
    """The text for each axis, label and metric: that of the graph's `labels`, or else the name."""

    def __init__(self, record: Record, more: Mapping[str, str] | None = None) -> None:
        self.texts = record.presentation.labels | dict(more or {})

    def of(self, name: str) -> str:
        """Return the text of an axis or a metric."""
        return self.texts.get(name, name)

    def label(self, axis: str, label: str) -> str:
        """Return the text of one label of an axis."""
        return self.texts.get(f"{axis}={label}", self.of(label))

    def with_label(self, axis: str, label: str) -> str:
        """Return a label's text followed by the label itself, or a number with its axis."""
        text = self.label(axis, label)
        if text != label:
            return f"{text} [{label}]"
        return f"{axis}={label}" if as_numbers([label]) else label


def interval_units(rows: Iterable[Row], record: Record) -> str:
    """Name what the intervals of these rows take to be independent."""
    units, items = {row.interval_unit for row in rows}, f"{record.item_name}s"
    if len(units) > 1:
        return f"speakers, or over {items} where a figure has one speaker or heard ones"
    return "speakers" if "speaker" in units else items


def with_unit(name: str, unit: str) -> str:
    """Put a figure's unit, if it has one, after its name."""
    return f"{name} ({unit})" if unit else name


def counted(count: int, noun: str) -> str:
    """Put a number before a noun, which is then singular or plural."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def in_a_row(parts: Iterable[str]) -> str:
    """Join some things as a sentence lists them."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def output_type(output: str, kind: str) -> str:
    """Put an output's name, if it has one, before its type."""
    return f"{output}: {kind}" if output else kind


def edge_metrics(figures: dict[str, float]) -> list[str]:
    """Give each of an edge's metrics as its name and its value."""
    return [
        f"{name}: {value:,.0f}" if value >= 1000 else f"{name}: {value:.3g}"
        for name, value in figures.items()
    ]


def parameters(values: Mapping[str, object]) -> str:
    """List the parameters that have a value, as a graph would write them."""
    return ", ".join(f"{name}: {show(value)}" for name, value in _given(dict(values)).items())


def _given(value: Any) -> Any:
    """Leave out, at any depth, the parameters that have no value."""
    if isinstance(value, dict):
        return {name: _given(item) for name, item in value.items() if item not in (None, [])}
    return list(map(_given, value)) if isinstance(value, list) else value


def milliseconds(seconds: float) -> str:
    """Format a node's time, with a space at which no line breaks."""
    return f"{1000 * seconds:,.{0 if seconds >= 0.01 else 1}f}\N{NO-BREAK SPACE}ms"


def number(value: float | None, unit: str, sign: str = "", more_digits: int = 0) -> str:
    """Format a value with the digits that the papers give, or with so many more."""
    if value is None:
        return "n/a"
    decimals = {"%": 2, "dB": 3, "bit/s": 0, "ms": 1}.get(unit)
    if decimals is None and not 999 < abs(value) < 1e7:
        return f"{value:{sign}.{3 + more_digits}g}"
    return f"{value:{sign}.{(decimals or 0) + more_digits}f}"


def digits_to_tell_apart(pairs: list[tuple[float | None, float | None]], unit: str) -> int:
    """Return how many more digits `number` needs, so that no two unequal values of a pair agree."""
    unequal = [(a, b) for a, b in pairs if a is not None and b is not None and a != b]
    for more in range(MOST_FURTHER_DIGITS):
        if all(
            float(number(a, unit, "", more)) != float(number(b, unit, "", more)) for a, b in unequal
        ):
            return more
    return MOST_FURTHER_DIGITS


def cell(row: Row | None) -> tuple[str, str]:
    """Format a value and its interval."""
    if row is None:
        return "", ""
    if row.kind == DIFFERENCE:
        value, least, most = (number(x, row.unit, "+") for x in (row.value, row.low, row.high))
        bounds = "" if row.low is None else f"{least} to {most}"
        return value if row.significant else f"{value} n.s.", bounds
    if row.low is None or row.high is None:
        return number(row.value, row.unit), ""
    if row.unit == "%":
        # Rounded outwards to one decimal, so that a table of seven columns fits a terminal.
        low, high = math.floor(10 * row.low + 1e-9) / 10, math.ceil(10 * row.high - 1e-9) / 10
        return number(row.value, row.unit), f"{low:.1f}–{high:.1f}".replace("–100.0", "–100")
    return number(row.value, row.unit), f"{number(row.low, row.unit)}–{number(row.high, row.unit)}"
