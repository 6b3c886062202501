"""Drawing a chart: curves with intervals, published figures, and the best trade-offs."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fadeline.blocks import BadInput
from fadeline.graphs import Published
from fadeline.graphs.presentation import FigureDescription

from ..statistics.analysis import Row, direction
from ..statistics.results import Results
from .chart_texts import ChartTexts
from .charts import Chart, Labels, Mark, as_errors, best_trade_offs, chart, descriptions
from .drawing import COLUMN, Drawing, folded, lines_inches, speech_mark, style, text_inches
from .scales import LabelScale, MetricScale

MOST_PANELS, MOST_CURVES = 12, 20
# Each curve has its own marker and dashes as well, so that a print in grey loses nothing.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c6d31")
_GREYS = ("0", "0.45", "0.2", "0.6")
_MARKERS = "osD^P*Xp<>"
_DASHES = ("-", (0, (5, 2)), (0, (6, 2, 1, 2)), (0, (5, 1.5, 1, 1.5, 1, 1.5)), (0, (9, 2)))
_PUBLISHED: dict[str, Any] = {"linestyle": ":", "linewidth": 1, "markerfacecolor": "white"}
_NO_ERRORS: dict[str, Any] = {
    "linestyle": "",
    "marker": "v",
    "markerfacecolor": "white",
    "markersize": 6,
}
_RING: dict[str, Any] = {
    "linestyle": "",
    "marker": "o",
    "markerfacecolor": "none",
    "markersize": 12,
}


def all_curves(results: Results) -> tuple[list[Drawing], list[str]]:
    """Draw each of the run's figures, and say why any could not be drawn."""
    drawings, notes = [], []
    for name, description in descriptions(results).items():
        try:
            drawings.append(curves(results, name, description))
        except BadInput as reason:
            notes.append(f"The figure '{name}' is not drawn: {reason}")
    return drawings, notes


def curves(results: Results, name: str, description: FigureDescription) -> Drawing:
    """Draw one figure, or raise BadInput if the run has nothing to show in it."""
    with style(description.font_size):
        plotter = _Plotter(results, chart(results, description))
        figure = plotter.figure()
        return Drawing(name, " ".join([plotter.texts.caption(), *plotter.remarks]), figure)


class _Plotter:
    """Draws one chart, and collects what its legend and its caption must say."""

    def __init__(self, results: Results, whole: Chart) -> None:
        self.record, self.wanted = results.record, whole.description
        self.remarks: dict[str, None] = {}
        self.keys: dict[str, dict[str, Any]] = {}
        """The legend's entries after those of the curves."""
        self.chart = self._limited(whole)
        self.texts = ChartTexts(results.record, self.chart)
        marks, wanted = self.chart.marks, self.wanted
        self.looks = self._looks(results)
        xs = [mark.x for mark in marks if isinstance(mark.x, Row)]
        published = [y for table in self.chart.published for y in _published(table, marks)]
        self.y = MetricScale([mark.y for mark in marks], wanted.y_scale, wanted.y_limits, published)
        self.x: MetricScale | LabelScale
        if xs:
            self.x = MetricScale(xs, wanted.x_scale, wanted.x_limits, [])
        else:
            self.x = LabelScale(self.texts.x_ticks(), wanted.x_scale, wanted.x_limits)

    def _limited(self, whole: Chart) -> Chart:
        panels = dict(list(whole.panels.items())[:MOST_PANELS])
        names = list(dict.fromkeys(name for curves in panels.values() for name in curves))
        if len(whole.panels) > MOST_PANELS or len(names) > MOST_CURVES:
            self._remark(f"Only the first {MOST_PANELS} panels and {MOST_CURVES} curves are drawn.")
        kept = names[:MOST_CURVES]
        panels = {p: {n: curves[n] for n in kept if n in curves} for p, curves in panels.items()}
        return replace(whole, panels=panels)

    def _looks(self, results: Results) -> dict[Labels, dict[str, Any]]:
        """Return each curve's look. A label of one axis has the same look in every figure."""
        names = list(dict.fromkeys(n for curves in self.chart.panels.values() for n in curves))
        series, colours = self.wanted.series, _GREYS if self.wanted.grey else _COLOURS
        numbers = list(range(len(names)))
        if len(series) == 1 and len(results.axes[series[0]]) <= len(_COLOURS):
            numbers = [results.axes[series[0]].index(label) for (label,) in names]
        is_joined = self.wanted.along or self.texts.x_is_number
        return {
            name: {
                "color": colours[n % len(colours)],
                "marker": _MARKERS[n % len(_MARKERS)],
                "markersize": 6 if _MARKERS[n % len(_MARKERS)] == "*" else 4,
                "linestyle": _DASHES[(n + n // len(_MARKERS)) % len(_DASHES)] if is_joined else "",
                "linewidth": 1.2,
            }
            for name, n in zip(names, numbers, strict=True)
        }

    def _remark(self, sentence: str) -> None:
        self.remarks[sentence] = None

    def figure(self) -> Figure:
        """Return the figure. Unless it was given a size, it is as tall as its text needs."""
        wanted, count, font = self.wanted, len(self.chart.panels), self.wanted.font_size
        across = 2 if count in (2, 4) else min(count, 3)
        if isinstance(self.x, LabelScale) and not self.x.is_numeric and len(self.x.places) > 6:
            across = 1
        down = math.ceil(count / across)
        width = wanted.size[0] if wanted.size else COLUMN if across == 1 else 7.2
        panel_width, panel_height = (width - 0.7) / across - 0.15, 2.9 if count == 1 else 2.1
        figure = Figure((width, 1), layout="constrained")
        plots = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        titles = [folded(self.texts.panel(name), panel_width, font) for name in self.chart.panels]
        for plot, title, curves in zip(plots, titles, self.chart.panels.values(), strict=False):
            plot.set_title(title)
            self._panel(plot, curves)
        for plot in plots[count:]:
            plot.remove()
        tick_height = self._frame(plots[:count], across, panel_width)
        x_label = folded(self.texts.x_label(), panel_width, font)
        for plot in plots[max(0, count - across) : count]:
            plot.set_xlabel(x_label)
        lines = filter(None, [wanted.title, speech_mark(self.record)])
        heading = "\n".join(folded(line, width - 0.2, font) for line in lines)
        if heading:
            figure.suptitle(heading)
        text_height = down * max(lines_inches(title, font) for title in titles) + tick_height
        text_height += lines_inches(f"{heading}\n{x_label}", font) + self._legend(figure)
        height = wanted.size[1] if wanted.size else text_height + down * panel_height
        figure.set_figheight(height)
        for plot in plots[:count:across]:
            plot.set_ylabel(folded(self.texts.y_label(), (height - text_height) / down, font))
        return figure

    def _frame(self, plots: np.ndarray, across: int, inches: float) -> float:
        """Set the scales of the panels, and return the height of the text under them."""
        font, height = self.wanted.font_size, 0.0
        for plot in plots:
            plot.grid(alpha=0.25)
            plot.tick_params(labelsize=font)
            self.y.apply(plot, "y")
            if isinstance(self.x, MetricScale):
                self.x.apply(plot, "x")
                continue
            ticks, angle = self.x.ticks(inches, font)
            self.x.apply(plot, ticks, angle)
            for text in ticks.values():
                widest = text_inches(max(map(len, text.splitlines()), default=0), font)
                height = max(height, widest if angle else lines_inches(text, font))
        for plot in plots[-across:]:
            plot.tick_params(labelbottom=True)
        (left, right), (bottom, top) = plots[0].get_xlim(), plots[0].get_ylim()
        x, y = self._places(self.chart.marks)[0], self.y.places(self._ys(self.chart.marks))
        if hidden := np.count_nonzero((x < left) | (x > right) | (y < bottom) | (y > top)):
            self._remark(f"Of its {len(x)} points, {hidden} lie outside the axes.")
        return height

    @staticmethod
    def _ys(marks: list[Mark]) -> list[Row]:
        return [mark.y for mark in marks]

    def _places(self, marks: list[Mark]) -> np.ndarray:
        """Return where the marks lie along x, with their bounds: (3, marks)."""
        if isinstance(self.x, MetricScale):
            return self.x.bars([mark.x for mark in marks if isinstance(mark.x, Row)])
        return np.tile([float(self.x.places[str(mark.x)]) for mark in marks], (3, 1))

    def _panel(self, plot: Axes, curves: dict[Labels, list[Mark]]) -> None:
        for name, marks in curves.items():
            if isinstance(self.x, LabelScale):
                marks = [marks[n] for n in np.argsort(self._places(marks)[0], kind="stable")]
            self._curve(plot, name, marks)
        if isinstance(self.x, MetricScale):
            self._trade_offs(plot, [mark for marks in curves.values() for mark in marks])

    def _curve(self, plot: Axes, name: Labels, marks: list[Mark]) -> None:
        look, (x, left, right) = self.looks[name], self._places(marks)
        y, low, high = self.y.bars(self._ys(marks))
        x_errors = None
        if isinstance(self.x, MetricScale):
            x_errors = np.maximum([x - left, right - x], 0)
        elif not self.x.is_numeric:
            # The curves stand side by side at each name.
            place, count = list(self.looks).index(name), len(self.looks)
            x = x + (place - (count - 1) / 2) * min(0.15, 0.7 / count)
        if self.x.is_log:
            x = np.where(x > 0, x, np.nan)
        if self.y.is_log:
            if (none := self.y.places(self._ys(marks)) != y).any():
                plot.plot(x[none], high[none], color=look["color"], **_NO_ERRORS)
                self.keys["No errors: upper bound"] = _NO_ERRORS
            y = np.where(y > 0, y, np.nan)
        y_errors = np.maximum([y - low, high - y], 0)
        bars = {"fmt": "none", "ecolor": look["color"], "elinewidth": 0.6, "alpha": 0.6}
        plot.errorbar(x, y, y_errors, x_errors, capsize=1.5, capthick=0.6, **bars)
        plot.plot(x, y, label=self.texts.curve(name), zorder=3, **look)
        for table in self.chart.published:
            if not np.isnan(theirs := _published(table, marks)).all():
                dots = _PUBLISHED if look["linestyle"] else _PUBLISHED | {"linestyle": ""}
                plot.plot(x, theirs, **{**look, **dots})
                self._remark("Open markers are the paper's figures, measured on other speech.")
                self.keys[f"{table.source}, on {table.corpus}"] = {"marker": "o"} | dots

    def _trade_offs(self, plot: Axes, marks: list[Mark]) -> None:
        """Ring the best trade-offs, and write the label of `along` beside each place."""
        x, y = self._places(marks)[0], self.y.places(self._ys(marks))
        if along := self.wanted.along:
            highest: dict[tuple[str, float], float] = {}
            for mark, *place in zip(marks, x, y, strict=True):
                key = self.texts.names.label(along, mark.y.labels[along]), place[0]
                highest[key] = max(highest.get(key, place[1]), place[1])
            for (text, left), top in highest.items():
                offset: dict[str, Any] = {"xytext": (6, 6), "textcoords": "offset points"}
                plot.annotate(folded(text, 1), (left, top), fontsize="small", **offset)
            plot.margins(0.08)
        assert isinstance(marks[0].x, Row)
        signs = [
            -1 if row.kind == "errors" else direction(self.record, row)
            for row in (marks[0].x, marks[0].y)
        ]
        if not all(signs):
            self._remark("No trade-off is marked, as a metric does not say which way is better.")
            return
        front = best_trade_offs(marks, *signs)
        plot.plot(self._places(front)[0], self.y.places(self._ys(front)), color="black", **_RING)
        self.keys["Best trade-offs"] = _RING
        self._remark("No other point beats a ringed one in both metrics, intervals aside.")

    def _legend(self, figure: Figure) -> float:
        """Put the legend under the panels, and return its height."""
        entries = {name: (self.texts.curve(name), look) for name, look in self.looks.items()}
        keys = [(text, look | {"color": "black"}) for text, look in self.keys.items()]
        if len(entries) == 1 and not (keys or self.wanted.series):
            return 0
        font, width = self.wanted.font_size, figure.get_figwidth() - 0.2
        handle, pairs = 4.6 * font / 72, [*entries.values(), *keys]
        widest = handle + text_inches(max(len(text) for text, _ in pairs), font)
        columns = min(len(pairs), max(int(width / widest), 2 if len(pairs) > 3 else 1))
        texts = [folded(text, width / columns - handle, font) for text, _ in pairs]
        handles = [Line2D([], [], **look) for _, look in pairs]
        spacing = {"handlelength": 2.8, "columnspacing": 1.0, "labelspacing": 0.3}
        figure.legend(handles, texts, loc="outside lower center", ncols=columns, **spacing)
        heights = [lines_inches(text, font) + 0.04 for text in texts]
        return 0.1 + max(map(sum, np.array_split(heights, columns)))


def _published(table: Published, marks: list[Mark]) -> list[float]:
    """Return the paper's value for each mark as it is drawn, or NaN where there is none."""
    values = []
    for mark in marks:
        row = replace(mark.y, value=table.at(mark.y.labels))
        if row.kind == "errors":
            row = as_errors(replace(row, kind="accuracy"))
        values.append(math.nan if row.value is None else row.value)
    return values
