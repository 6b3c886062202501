"""What `fadeline graphs` and `fadeline blocks` print."""

from pathlib import Path

from rich.table import Table

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest
from fadeline.graphs import shipped
from fadeline.graphs.document import read
from fadeline.plugins import find, installed
from fadeline.plugins.reference import docstring, parameter_rows, port_line

from .terminal import console, printable


def _print_rows(rows: list[tuple[str, ...]], *headings: str) -> None:
    table = Table(*headings, box=None, show_header=bool(headings), pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    for line in console().render_lines(table, pad=False):
        print("".join(segment.text for segment in line).rstrip())


def list_graphs() -> None:
    """Each shipped graph with its title."""
    _print_rows([(name, read(path).get("title", "")) for name, path in shipped().items()])


def shipped_file(name: str) -> Path:
    """The file of a shipped graph."""
    if name not in shipped():
        raise BadInput(f"There is no shipped graph '{name}'. {suggest(name, shipped())}")
    return shipped()[name]


def list_blocks() -> None:
    """Each block with the first line of its description, and then the plugins that are broken."""
    blocks = installed().usable()
    _print_rows([(name, docstring(block).partition("\n")[0]) for name, block in blocks.items()])
    for fault in installed().broken:
        console(stderr=True).print(printable(fault))


def describe_block(name: str) -> None:
    """One block's ports, description and parameters."""
    block = find(name, Path())
    print(printable(f"{name}: {port_line(block)}\n\n{docstring(block)}\n"))
    if rows := parameter_rows(block):
        _print_rows(list(rows), "parameter", "values", "default", "meaning")
