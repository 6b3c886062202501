"""Results in a terminal."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fadeline.graphs.labels import describe

from ..statistics.results import Results
from ..storage.edges import NodeTrace
from ..terminal import printable
from .summary import findings, measured_on
from .tables import Grid, grids
from .wording import cell, edge_metrics, output_type


def print_results(results: Results, console: Console) -> None:
    """Print the title, the tables, the findings and the notes. A wide table is cut in parts."""
    console.print(printable(results.record.heading), style="bold")
    for sentence in measured_on(results.record):
        console.print(printable(sentence))
    for grid in grids(results):
        console.print(printable(f"\n{grid.caption}"))
        columns = zip(grid.down, *grid.cells, strict=True)
        width = console.width - sum(max(map(cell_len, texts)) + 1 for texts in columns)
        is_roomy = len(grid.parts(2 * width // 3)) == 1
        for headings in grid.parts(width):
            console.print(_table(grid, headings, gap=2 if is_roomy else 0))
    console.print()
    for sentence in [*findings(results), *results.notes]:
        console.print(printable(sentence))


def _table(grid: Grid, across: list[str], gap: int) -> Table:
    table = Table(
        *map(printable, grid.down), box=box.SIMPLE_HEAD, show_edge=False, padding=(0, gap, 0, 0)
    )
    for heading in across:
        table.add_column(printable(heading), justify="right")
    for labels, line in grid.cells.items():
        pairs = [cell(line.get(heading)) for heading in across]
        figures = [Text.assemble(value, ("\n" + bounds, "dim")) for value, bounds in pairs]
        table.add_row(*map(printable, labels), *figures)
    return table


def print_traces(labels: dict[str, str], traces: list[NodeTrace], console: Console) -> None:
    """Print one point's edges and nodes."""
    console.print(printable(f"\nOne pass at {describe(labels)}" if labels else "\nOne pass"))
    table = Table("node", "block", "ms", "gives", "metrics", box=box.SIMPLE_HEAD, show_edge=False)
    for trace in traces:
        lead = [trace.node, trace.block, f"{1000 * trace.activity.seconds:.1f}"]
        for output, kind in trace.types.items():
            metrics = ", ".join(edge_metrics(trace.activity.outputs.get(output, {})))
            table.add_row(*map(printable, [*lead, output_type(output, kind), metrics]))
            lead = ["", "", ""]
    console.print(table)
