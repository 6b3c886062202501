"""A new plugin package, with a block, a graph and a test."""

import keyword
import re
from collections.abc import Container
from importlib.util import find_spec
from pathlib import Path
from string import Template

from fadeline.blocks import BadInput
from fadeline.blocks.folders import occupied

from .registry import installed

_FILES = {
    "pyproject": "pyproject.toml",
    "readme": "README.md",
    "blocks": "$package/__init__.py",
    "graph": "$package/$graph.yaml",
    "test": "tests/test_$package.py",
}


def scaffold(folder: Path, graphs: Container[str]) -> None:
    """The package, its block and its graph are named after the folder, and clash with none."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", folder.name):
        raise BadInput(f"'{folder.name}' cannot name a package. Use letters, digits and hyphens.")
    package = folder.name.lower().replace("-", "_")
    block = package.removeprefix("fadeline_")
    graph = block.replace("_", "-")
    if occupied(folder):
        raise BadInput(f"{folder} exists already. Choose another name.")
    taken = keyword.iskeyword(package) or (not folder.exists() and find_spec(package))
    if taken or package == "tests" or block in installed().names or graph in graphs:
        raise BadInput(f"A module, block or graph is named '{block}' already. Choose another name.")
    names = {"package": package, "block": block, "graph": graph}
    for template, place in _FILES.items():
        text = (Path(__file__).parent / "template" / f"{template}.template").read_text("utf-8")
        path = folder / Template(place).substitute(names)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(text).substitute(names), "utf-8")
