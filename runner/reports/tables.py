"""Results laid out as in the papers: one axis across, the others down."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len

from fadeline.graphs.labels import describe

from ..statistics.analysis import DIFFERENCE, Row
from ..statistics.results import Results
from .wording import cell, interval_units, with_unit


@dataclass(frozen=True)
class Grid:
    """One metric's table."""

    metric: str
    caption: str
    down: list[str]
    across: str | None
    headings: list[str]
    cells: dict[tuple[str, ...], dict[str, Row]]
    """The rows, by the labels of the axes that run down, then by the heading above."""

    def parts(self, width: int, longest_heading: int | None = None) -> list[list[str]]:
        """Divide the headings, so that each part's columns fit so many characters.

        A heading longer than `longest_heading` is taken to be folded.
        """
        texts = [
            text for line in self.cells.values() for row in line.values() for text in cell(row)
        ]
        texts += [heading[:longest_heading] for heading in self.headings]
        fit = max(1, width // (max(map(cell_len, texts)) + 1))
        return [self.headings[start : start + fit] for start in range(0, len(self.headings), fit)]


def main_rows(results: Results) -> dict[str, list[Row]]:
    """Return the rows of each metric's main figure, and of its difference from the baseline."""
    found = defaultdict(list)
    for row in results.rows:
        if "." not in row.metric or row.kind == DIFFERENCE:
            found[row.metric].append(row)
    # Variants that share a metric's node have no difference to show.
    return {
        metric: rows
        for metric, rows in found.items()
        if not all(row.kind == DIFFERENCE and row.low == row.high == 0 for row in rows)
    }


def grids(results: Results) -> Iterator[Grid]:
    """Yield a table for each of the main rows' metrics."""
    record = results.record
    swept = [axis for axis, labels in results.axes.items() if len(labels) > 1]
    swept.sort(key=lambda axis: axis in record.axes)
    across = record.columns if record.columns in swept else swept[-1] if swept[1:] else None
    down = [axis for axis in results.axes if axis != across]
    for metric, rows in main_rows(results).items():
        cells: dict[tuple[str, ...], dict[str, Row]] = {}
        for row in rows:
            heading = row.labels[across] if across else metric
            cells.setdefault(tuple(row.labels[axis] for axis in down), {})[heading] = row
        name = with_unit(metric.partition(".")[0], rows[0].unit)
        by = f" by {across}" if across else ""
        intervals = f"with 95 % intervals over {interval_units(rows, record)}"
        caption = f"{name}{by}, {intervals}"
        if rows[0].kind == DIFFERENCE:
            name += f" minus that of {describe(record.analysis.baseline)}"
            caption = f"{name}{',' if by else ''}{by}, {intervals}; n.s. is not significant"
        used = {heading for line in cells.values() for heading in line}
        headings = (
            [label for label in results.axes[across] if label in used] if across else [metric]
        )
        yield Grid(metric, caption, down, across, headings, cells)
