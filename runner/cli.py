"""The `fadeline` command. Each subcommand imports what it needs, so that --help is instant."""

import io
import sys
from pathlib import Path
from typing import Any

import click


class _Commands(click.Group):
    """Turns faults into messages and exit statuses."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ValueError, RuntimeError, OSError) as error:
            from fadeline.blocks import BadInput

            from .steps import RunFailed
            from .terminal import printable

            if isinstance(error, BrokenPipeError) or not isinstance(
                error, BadInput | RunFailed | OSError
            ):
                raise
            click.echo(printable(error), err=True)
            sys.exit(2 if isinstance(error, BadInput) else 1)


def _pairs(_: click.Context, __: click.Parameter, settings: tuple[str, ...]) -> dict[str, str]:
    for setting in settings:
        if not all(setting.partition("=")[:2]):
            raise click.BadParameter(f"write NAME=VALUE, as in loss=0.3, not {setting!r}")
    return {name.strip(): value for name, _, value in (s.partition("=") for s in settings)}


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


@main.command()
@click.argument("graph")
@_set_option
@click.option(
    "--seed", type=int, default=0, help="Changes the noise, not the corpus or the models."
)
@click.option("--workers", type=click.IntRange(1, 1024), help="Processes; by default, one a core.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@click.option(
    "--edges",
    metavar="AXIS=LABEL,...",
    is_flag=False,
    flag_value="",
    help="Also show each edge's metrics and each node's time, at the points that match.",
)
def run(
    graph: str,
    settings: dict[str, str],
    seed: int,
    workers: int | None,
    form: str,
    edges: str | None,
) -> None:
    """Run GRAPH, a file or a shipped name, and print its results."""
    from fadeline.graphs import load

    from . import api, output

    loaded = load(graph, settings)
    chosen = None if edges is None else loaded.select(edges)
    output.show(api.run(loaded, seed=seed, workers=workers), form, chosen)


@main.command()
@click.argument("graph")
@_set_option
def check(graph: str, settings: dict[str, str]) -> None:
    """Report every fault in GRAPH, without running it."""
    from fadeline.graphs import load

    from .terminal import printable

    points = len(load(graph, settings).points)
    click.echo(printable(f"{graph}: no faults in {points} point{'s' * (points > 1)}."))


@main.command()
@click.argument("name", required=False)
def graphs(name: str | None) -> None:
    """List the shipped graphs, or print one as YAML."""
    from .listings import list_graphs, shipped_file

    if name:
        click.echo(Path(shipped_file(name)).read_bytes(), nl=False)
    else:
        list_graphs()


@main.command()
@click.argument("name", required=False)
def blocks(name: str | None) -> None:
    """List the blocks, or describe one."""
    from .listings import describe_block, list_blocks

    if name:
        describe_block(name)
    else:
        list_blocks()
