"""The graphs that come with Fadeline."""

import os
from pathlib import Path

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest

LIBRARY = Path(__file__).parent / "library"


def shipped() -> dict[str, Path]:
    """Each shipped graph's file, by name."""
    return {path.stem: path for path in sorted(LIBRARY.glob("*.yaml"))}


def locate(graph: str | Path, folder: Path = Path()) -> Path:
    """The file meant by a path or a shipped name."""
    path, names = folder / os.path.expanduser(graph), shipped()
    if path.exists() and not path.is_dir():
        return path
    if str(graph) in names:
        return names[str(graph)]
    remedy = suggest(Path(graph).stem, names)
    raise BadInput(f"'{graph}' is neither a file nor a shipped graph. {remedy}")
