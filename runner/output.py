"""Results on stdout, in the format asked for."""

import click

from .formats import as_csv, as_json
from .results import Results
from .tables import print_results, print_traces
from .terminal import console, printable


def show(results: Results, form: str, chosen: dict[str, str] | None) -> None:
    """Print the results, and the edges of the points that have the `chosen` labels."""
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
