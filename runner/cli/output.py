"""Results on stdout, in the format asked for."""

from collections.abc import Callable
from pathlib import Path

import click

from fadeline.graphs.labels import select

from ..api import Interrupted
from ..errors import RunFailed
from ..reports.formats import as_csv, as_json
from ..reports.printing import print_results, print_traces
from ..statistics.results import Results
from ..terminal import console, printable


def show(results: Results, form: str, edges: str | None) -> None:
    """Print the results, and the edges of the points that have the labels in `edges`."""
    chosen = None if edges is None else select(results.record.axes, edges)
    traces = [t for t in results.traces if chosen is not None and chosen.items() <= t[0].items()]
    if form == "json":
        click.echo(as_json(results, traces), nl=False)
        return
    if form == "csv":
        click.echo(as_csv(results), nl=False)
        for note in results.notes:
            click.echo(printable(note), err=True)
    else:
        print_results(results, console())
    for labels, nodes in traces:
        print_traces(labels, nodes, console(stderr=form == "csv"))


def finish(work: Callable[[], Results], form: str, edges: str | None, out: str | None) -> None:
    """Do the work, and print whatever results it has, however it ends."""
    try:
        show(work(), form, edges)
    except Interrupted as interrupted:
        show(interrupted.results, form, edges)
        advice = "The same command resumes." if out else "With --out, a run can resume."
        raise RunFailed(f"Interrupted. {advice}") from None
    except RunFailed as failure:
        if failure.results is not None:
            show(failure.results, form, edges)
        raise
    if out:
        click.echo(printable(f"The report is {Path(out, 'report.html')}"), err=True)
