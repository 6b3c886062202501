"""What `fadeline graphs` and `fadeline blocks` print."""

import re
from pathlib import Path
from textwrap import dedent

from rich.table import Table

from fadeline.blocks import BadInput
from fadeline.graphs import shipped
from fadeline.graphs.document import read, show
from fadeline.graphs.parts import find_part
from fadeline.graphs.shipped import shipped_parts
from fadeline.plugins import find, installed
from fadeline.plugins.reference import Entry, Group, entry_of, groups_of

from ..terminal import console, printable

_HEADINGS = "parameter", "values", "default", "meaning"
_INTRODUCTION = """\
This page is what `fadeline blocks --markdown` prints. The stages are in the order of the signal
chain. Each entry starts with the block's ports, as `input: Type → output`, and ends with its
parameters. The examples run as tests."""
_ABOUT_SUB_GRAPHS = "A sub-graph is several blocks that a graph uses as one node."
_EXAMPLE = re.compile(r"^ *>>> .*(?:\n *\S.*)*", re.MULTILINE)


def _print_rows(rows: list[tuple[str, ...]], *headings: str) -> None:
    table = Table(*headings, box=None, show_header=bool(headings), pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    for line in console().render_lines(table, pad=False):
        print("".join(segment.text for segment in line).rstrip())


def list_graphs() -> None:
    """Print each shipped graph with its title."""
    rows: list[tuple[str, ...]] = []
    for name, path in shipped().items():
        try:
            tree = read(path)
            rows.append((name, show(tree.get("title", "")) if isinstance(tree, dict) else ""))
        except BadInput as fault:
            console(stderr=True).print(printable(fault))
    _print_rows(rows)


def _entry(name: str) -> Entry:
    if not (part := find_part(name, Path())):
        return entry_of(find(name, Path()))
    ports = f"{', '.join(part.inputs)} → {', '.join(k or v for k, v in part.outputs.items())}"
    rows = [(str(key), "", show(value), "") for key, value in part.vars.items()]
    return Entry(ports, f"{part.title} (a sub-graph).", rows)


def _groups() -> list[Group]:
    """Describe all blocks and sub-graphs. Those that are broken are reported on stderr."""
    groups = groups_of(installed())
    faults = list(installed().broken)
    parts = {}
    for name in shipped_parts():
        try:
            parts[name] = _entry(name)
        except BadInput as fault:
            faults.append(str(fault))
    for message in faults:
        console(stderr=True).print(printable(message))
    if parts:
        groups.append(Group("Sub-graphs", _ABOUT_SUB_GRAPHS, parts))
    return groups


def list_blocks() -> None:
    """Print each stage's heading, and under it each block with its description's first line."""
    rows: list[tuple[str, ...]] = []
    for heading, _, entries in _groups():
        if rows:
            rows.append(("", ""))
        rows.append((heading, ""))
        rows += [(f"  {name}", entry.text.partition("\n")[0]) for name, entry in entries.items()]
    _print_rows(rows)


def describe_block(name: str) -> None:
    """Print one block's ports, description and parameters."""
    ports, text, rows = _entry(name)
    print(printable(f"{name}: {ports}\n\n{text}\n"))
    if rows:
        _print_rows(list(rows), *_HEADINGS)


def _markdown_row(cells: tuple[str, ...]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _link(heading: str) -> str:
    """Return a link to a heading of the same page, by the anchor that GitHub gives it."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{heading}](#{anchor})"


def _with_fenced_examples(text: str) -> str:
    """Put each paragraph that starts with Python's prompt between code fences."""
    return _EXAMPLE.sub(lambda example: f"```pycon\n{dedent(example[0])}\n```", text)


def block_reference() -> str:
    """Return a table of contents and then every block's entry, by stage, in Markdown."""
    groups = _groups()
    lines = ["# Blocks", "", _INTRODUCTION, "", "| Stage | Blocks |", "| --- | --- |"]
    for group in groups:
        lines.append(_markdown_row((_link(group.heading), ", ".join(map(_link, group.entries)))))
    for group in groups:
        lines += ["", f"## {group.heading}"]
        if group.text:
            lines += ["", group.text]
        for name, (ports, text, rows) in group.entries.items():
            lines += ["", f"### {name}", "", f"`{ports}`", "", _with_fenced_examples(text)]
            if rows:
                lines += ["", *map(_markdown_row, [_HEADINGS, ("---",) * 4, *rows])]
    return printable("\n".join(lines))
