"""The two axes of a panel: where each value lies, with the ticks and the limits."""

import math
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from fadeline.graphs.labels import as_numbers
from fadeline.graphs.presentation import Limits, Scale

from ..statistics.analysis import DIFFERENCE, Row
from .drawing import folded, text_inches

MOST_TICKS = 30
_LOG_FROM = 20
"""An error rate gets a log scale if its largest value is so many times its smallest."""
_LONGEST_BAR = 4
"""A log scale reaches this factor below the smallest value. A longer bar runs off the panel."""


class MetricScale:
    """The scale of a metric's values."""

    def __init__(
        self, rows: list[Row], scale: Scale | None, limits: Limits, more: list[float]
    ) -> None:
        """`more` are further values that must have a place."""
        self.kind, self.limits = rows[0].kind, limits
        values, lows, highs = self.bars(rows)
        positive = values[values > 0]
        is_wide = len(positive) > 0 and positive.max() >= _LOG_FROM * positive.min()
        allows_log = all(end is None or end > 0 for end in limits)
        self.counts_errors = self.kind in ("rate", "errors")
        by_default = self.counts_errors and is_wide and allows_log
        self.is_log = scale == "log" if scale else by_default
        shown = np.concatenate([self.places(rows), more])
        shown = shown[shown > 0]
        self.is_log &= len(shown) > 0
        if self.is_log:
            least = shown.min()
            low = np.clip(lows[values > 0].min(initial=least), least / _LONGEST_BAR, least) / 1.15
            high = max(highs.max(), shown.max()) * 1.15
            self.limits = _closed(limits, low, high)

    @staticmethod
    def bars(rows: list[Row]) -> np.ndarray:
        """Return the values and their bounds, (3, rows). A bound that is not known is the value."""
        bars = np.array([(row.value, row.low, row.high) for row in rows], float).T
        return np.where(np.isnan(bars), bars[0], bars)

    def places(self, rows: list[Row]) -> np.ndarray:
        """Return where the values are drawn. On a log scale, no errors lie at their upper bound."""
        values, _, highs = self.bars(rows)
        if self.is_log and self.counts_errors:
            values[values == 0] = highs[values == 0]
        return values

    def apply(self, plot: Axes, name: Literal["x", "y"]) -> None:
        """Set the scale and the limits, once the panel has its curves."""
        _set_scale(plot, name, self.is_log, self.limits)
        if self.kind == DIFFERENCE and not self.is_log:
            line = plot.axhline if name == "y" else plot.axvline
            line(0, color="black", linewidth=0.8)
        if name == "x" and not self.is_log:
            plot.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))


class LabelScale:
    """The scale of an axis of the sweep. Numbers lie at their values, and names side by side."""

    def __init__(self, texts: dict[str, str], scale: Scale | None, limits: Limits) -> None:
        numbers = as_numbers(texts)
        self.texts, self.is_numeric, self.limits = texts, bool(numbers), limits
        self.places = dict(zip(texts, numbers or range(len(texts)), strict=True))
        self.is_log = scale == "log" and self.is_numeric and max(numbers) > 0

    def ticks(self, inches: float, font_size: float) -> tuple[dict[float, str], int]:
        """Return the text at each tick of a panel so wide, and its angle.

        There are no ticks if they are better left to matplotlib.
        """
        ticks = {self.places[label]: text for label, text in self.texts.items()}
        words = [word for text in ticks.values() for word in text.split()]
        widest = text_inches(max(map(len, words), default=0) + 1, font_size)
        if self.is_numeric:
            places = np.sort([*ticks])
            gaps = np.diff(np.log(places[places > 0]) if self.is_log else places)
            return ticks if not len(gaps) or inches * gaps.min() / gaps.sum() > widest else {}, 0
        ticks = dict(list(ticks.items())[:: math.ceil(len(ticks) / MOST_TICKS)])
        is_level = widest <= inches / len(ticks)
        room = inches / len(ticks) if is_level else 1.8
        return {
            x: folded(text, room, font_size) for x, text in ticks.items()
        }, 0 if is_level else 90

    def apply(self, plot: Axes, ticks: dict[float, str], angle: int) -> None:
        """Set the scale, the ticks and the limits, once the panel has its curves."""
        _set_scale(plot, "x", self.is_log, (None, None))
        if shown := {x: text for x, text in ticks.items() if x > 0 or not self.is_log}:
            plot.set_xticks(list(shown), list(shown.values()), rotation=angle)
            plot.set_xticks([], minor=True)
        if not self.is_numeric:
            plot.set_xlim(-0.5, len(self.places) - 0.5)
            plot.grid(False, axis="x")
        elif self.limits != (None, None):
            plot.set_xlim(_closed(self.limits, *plot.get_xlim()))


def _set_scale(plot: Axes, name: Literal["x", "y"], is_log: bool, limits: Limits) -> None:
    axis = plot.xaxis if name == "x" else plot.yaxis
    if is_log:
        plot.set(**{f"{name}scale": "log"})
    if limits != (None, None):
        plot.set(**{f"{name}lim": _closed(limits, *axis.get_view_interval())})
    if is_log:
        low, high = axis.get_view_interval()
        steps = range(1, 10) if high < 4 * low else (1, 2, 5) if high < 300 * low else (1,)
        axis.set_major_locator(LogLocator(subs=tuple(steps)))
        axis.set_minor_formatter(NullFormatter())
        if low >= 1e-3:
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        else:
            axis.set_major_formatter(FuncFormatter(lambda value, _: _power_of_ten(value)))


def _closed(limits: Limits, low: float, high: float) -> tuple[float, float]:
    """Fill the open ends with `low` and `high`, but keep each on its own side of the other."""
    start, end = limits
    if start is None:
        start = low if end is None or low < end else end - (abs(end) / 2 or 1)
    if end is None:
        end = high if high > start else start + (abs(start) or 1)
    return start, end


def _power_of_ten(value: float) -> str:
    factor, exponent = f"{value:.0e}".split("e")
    power = "10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return power if factor == "1" else f"{factor}·{power}"
