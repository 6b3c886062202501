"""The words in and under a chart."""

from fadeline.graphs.labels import as_numbers, describe

from ..statistics.analysis import DIFFERENCE, Row
from ..storage.record import Record
from .charts import Chart, Labels
from .wording import Names, in_a_row, interval_units, with_unit


class ChartTexts:
    """A chart's axis labels, panel titles, legend entries and caption."""

    def __init__(self, record: Record, chart: Chart) -> None:
        self.record, self.chart, self.wanted = record, chart, chart.description
        self.names, self.first = Names(record, self.wanted.labels), chart.marks[0]

    @property
    def x_is_number(self) -> bool:
        """Whether x is an axis whose labels are numbers."""
        return bool(as_numbers(self.chart.axes.get(self.wanted.x or "", [])))

    def x_ticks(self) -> dict[str, str]:
        """Return the text of each label of the axis x."""
        axis = self.wanted.x or ""
        return {label: self.names.label(axis, label) for label in self.chart.axes.get(axis, [""])}

    def x_label(self) -> str:
        """Return the text under the x axis."""
        x = self.first.x
        name = self._metric(x) if isinstance(x, Row) else self.names.of(self.wanted.x or "")
        return self.wanted.x_label or name

    def y_label(self) -> str:
        """Return the text beside the y axis."""
        return self.wanted.y_label or self._metric(self.first.y)

    def _metric(self, row: Row) -> str:
        name = self.names.of(row.metric)
        if row.kind == DIFFERENCE:
            baseline = (self.names.label(*pair) for pair in self.record.analysis.baseline.items())
            name = (
                f"{self.names.of(row.metric.partition('.')[0])} minus that of {', '.join(baseline)}"
            )
        elif row.kind == "errors":
            plain = f"Errors: {100 if row.unit == '%' else 1} − {name}"
            name = self.names.texts.get(f"{row.metric} errors", plain)
        return with_unit(name, row.unit)

    def panel(self, labels: Labels) -> str:
        """Return a panel's title."""
        return ", ".join(map(self._with_axis, self.wanted.panels, labels))

    def curve(self, labels: Labels) -> str:
        """Return a curve's entry in the legend. A number would say nothing without its axis."""
        pairs = zip(self.wanted.series, labels, strict=True)
        texts = [
            self._with_axis(a, b) if as_numbers([b]) else self.names.label(a, b) for a, b in pairs
        ]
        return ", ".join(texts) or "Measured here"

    def _with_axis(self, axis: str, label: str) -> str:
        return f"{self.names.of(axis)}: {self.names.label(axis, label)}"

    def caption(self) -> str:
        """Say what is drawn. It gives the graph's own names, as the tables do."""
        wanted, chart = self.wanted, self.chart
        text = _quantity(self.first.y)
        if wanted.x:
            x = self.first.x
            text += f" against {_quantity(x) if isinstance(x, Row) else wanted.x}"
        if each := [*wanted.series, *wanted.panels]:
            text += f", for each {in_a_row(each)}"
        roles = (wanted.x, wanted.along, self.record.analysis.by, *each, *chart.alike)
        if fixed := {axis: labels[0] for axis, labels in chart.axes.items() if axis not in roles}:
            text += f", at {describe(fixed)}"
        units = interval_units([mark.y for mark in chart.marks], self.record)
        sentences = [f"The figure shows {text}.", f"Bars are 95 % intervals over {units}."]
        if wanted.along:
            sentences.append(f"Beside each point stands its {wanted.along}.")
        if chart.alike:
            sentences.append(f"The values are the same for every {in_a_row(chart.alike)}.")
        return " ".join(sentences)


def _quantity(row: Row) -> str:
    if row.kind == "errors":
        return f"the errors ({100 if row.unit == '%' else 1} − {row.metric})"
    return row.metric
