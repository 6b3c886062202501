"""The `fadeline` command. Each subcommand imports what it needs, so that --help is instant."""

import gc
import io
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import click


class _Commands(click.Group):
    """A group of commands that turns faults into messages and exit statuses."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ValueError, RuntimeError, OSError) as error:
            from fadeline.blocks import BadInput

            from ..errors import RunFailed
            from ..terminal import printable

            if isinstance(error, BrokenPipeError) or not isinstance(
                error, BadInput | RunFailed | OSError
            ):
                raise
            click.echo(printable(error), err=True)
            sys.exit(2 if isinstance(error, BadInput) else 1)


@cache
def _import_graphs() -> None:
    """Import the graph reader and its libraries, and keep the garbage collector from visiting them.

    They last as long as the process, and those visits would take a quarter of `check`.
    """
    gc.disable()
    try:
        import_module("fadeline.graphs")
    finally:
        gc.freeze()
        gc.enable()


def _pairs(_: click.Context, __: click.Parameter, settings: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"write NAME=VALUE, as in loss=0.3, not {setting!r}")
        if pairs.setdefault(name.strip(), value) != value:
            raise click.BadParameter(
                f"{name.strip()!r} is set twice. Set it once; to run both values, write NAME=A,B."
            )
    return pairs


_set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_pairs,
    help="Set a var, a node.parameter or a whole node. A,B,... makes or narrows an axis.",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fadeline")
def main() -> None:
    """Simulate speech, and its recognition, on a bad channel."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _result_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `run` and `report` share."""
    labels, formats = "AXIS=LABEL,...", click.Choice(["table", "csv", "json"])
    options = [
        click.option("--format", "form", type=formats, default="table"),
        click.option("--baseline", metavar=labels, help="Add each paired difference from this."),
        click.option("--by", metavar="COLUMN", help="Split by speaker, or a manifest's column."),
        click.option(
            "--pool", metavar="AXIS", multiple=True, help="Add figures over a whole axis."
        ),
        click.option(
            "--point", metavar=labels, help="The one to draw and probe; default the last."
        ),
        click.option(
            "--edges",
            metavar=labels,
            is_flag=False,
            flag_value="",
            help="Also show each edge's metrics and each node's time, at the points that match.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@main.command()
@click.argument("graph")
@_set_option
@click.option("--seed", type=int, default=0, help="Changes the noise, not the corpus or models.")
@click.option("--workers", type=click.IntRange(1, 1024), help="Processes; by default, one a core.")
@click.option("--cluster", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option("--out", metavar="DIR", help="Keep counts and a report here, and resume from them.")
@_result_options
@click.option("--probe", metavar="EDGE", multiple=True, help="Save this edge, or all, under --out.")
@click.option("--utterance", "utterances", metavar="ID", multiple=True, help="Draw and probe this.")
def run(graph: str, settings: dict[str, str], form: str, edges: str | None, **options: Any) -> None:
    """Run GRAPH, a file or a shipped name, and print its results."""
    _import_graphs()
    from fadeline.graphs import load
    from fadeline.graphs.labels import select

    from .. import api
    from . import output

    if options["out"] is None and (options["probe"] or options["utterances"] or options["point"]):
        raise click.UsageError("--probe, --utterance and --point need a folder: add --out DIR.")
    loaded = load(graph, settings)
    select(loaded.axes, edges or "")
    given = {name: value for name, value in options.items() if value is not None}
    output.finish(lambda: api.run(loaded, **given), form, edges, options["out"])


@main.command()
@click.argument("folder", metavar="DIR")
@click.option("--run", "number", type=int, help="Which stored run, from 1; default the latest.")
@click.option("--to", metavar="DIR", help="Write the report here, and not beside the counts.")
@click.option("--figures", metavar="FILE", help="Draw the figures of this graph file instead.")
@_result_options
def report(folder: str, form: str, edges: str | None, **options: Any) -> None:
    """Print a run stored by --out, and write its report."""
    from .. import api
    from . import output

    output.finish(lambda: api.report(folder, **options), form, edges, options["to"] or folder)


@main.command()
@click.argument("graph")
@_set_option
def check(graph: str, settings: dict[str, str]) -> None:
    """Report every fault in GRAPH, without running it."""
    _import_graphs()
    from fadeline.graphs import load

    from ..terminal import printable

    points = len(load(graph, settings).points)
    click.echo(printable(f"{graph}: no faults in {points} {'points' if points > 1 else 'point'}."))


@main.command()
@click.argument("name", required=False)
def graphs(name: str | None) -> None:
    """List the shipped graphs, or print one as YAML."""
    from fadeline.graphs.shipped import shipped_file

    from .listings import list_graphs

    if name:
        click.echo(shipped_file(name).read_bytes(), nl=False)
    else:
        list_graphs()


@main.command()
@click.argument("name", required=False)
@click.option("--markdown", is_flag=True, help="Print the reference of all blocks.")
def blocks(name: str | None, markdown: bool) -> None:
    """List the blocks, or describe one."""
    from .listings import block_reference, describe_block, list_blocks

    if name:
        describe_block(name)
    elif markdown:
        click.echo(block_reference())
    else:
        list_blocks()


@main.command()
def schema() -> None:
    """Print a JSON Schema of graph files, for an editor."""
    import json

    from fadeline.graphs.schema import schema

    click.echo(json.dumps(schema(), indent=1))


@main.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--kind",
    default="concealer",
    help="The example to start from: concealer, channel, code, quantizer or metric.",
)
def new_plugin(name: Path, kind: str) -> None:
    """Write a package with a block, a graph and a test into the new folder NAME."""
    from fadeline.graphs.shipped import shipped, shipped_parts
    from fadeline.plugins.scaffold import scaffold

    from ..terminal import printable

    scaffold(name, shipped() | shipped_parts(), kind)
    click.echo(printable(f"Wrote {name}. Its README.md says how to install, test and run it."))


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--format", "form", type=click.Choice(["auto", "compact", "wrapped"]), default="auto")
@click.option("--lost", type=click.IntRange(0, 1), help="The digit of a lost packet.")
@click.option("--column", help="The heading of the losses or the delays, or its number from 1.")
@click.option("--stream", help="Of several RTP streams, one's SSRC or its number in the listing.")
@click.option("--clock-rate", type=int, metavar="HZ", help="Of RTP timestamps; else inferred.")
@click.option("--period-ms", type=float, help="The time from one delay in a list to the next.")
def fit_trace(**options: Any) -> None:
    """Describe a loss trace, a capture or a log of delays, and print nodes that imitate it."""
    from .fit_trace import fit_trace

    fit_trace(**options)


@main.command()
@click.argument("graph")
@click.argument("edge")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@_set_option
@click.option(
    "--point", metavar="AXIS=LABEL,...", default="", help="Needed if EDGE differs between points."
)
@click.option("--seed", type=int, default=0, help="Of any noise before the edge.")
def export(graph: str, settings: dict[str, str], **options: Any) -> None:
    """Write the features on EDGE, for the whole corpus, as HTK files with a manifest."""
    from fadeline.graphs import load

    from .export import export

    export(load(graph, settings), **options)


@main.command()
@click.argument("graph")
@click.argument("file", type=click.Path(path_type=Path))
@_set_option
@click.option("--point", metavar="AXIS=LABEL,...", default="", help="Needed if it learns several.")
def save_adapter(graph: str, settings: dict[str, str], **options: Any) -> None:
    """Write the adapter that GRAPH learns for a pretrained recognizer, as a safetensors FILE."""
    from fadeline.graphs import load

    from .save_adapter import save_adapter

    save_adapter(load(graph, settings), **options)
