"""Blocks in a Python file that is not installed: `my_blocks.py:Fade`."""

import hashlib
import inspect
import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from fadeline.blocks import BadInput, Block
from fadeline.blocks.errors import suggest

from .registry import installed, require_block

sources: dict[str, tuple[Path, bytes]] = {}
"""Of the files loaded so far, by module name."""


def find(name: str, folder: Path) -> type[Block]:
    """The block meant by an installed name, or by FILE.py:Class where FILE starts from `folder`."""
    file, colon, wanted = name.rpartition(":") if not name.endswith(".py") else (name, ":", "")
    if not colon:
        return installed().find(name)
    path = (folder / os.path.expanduser(file)).resolve()
    module = module_of(path, _read(path))
    if not hasattr(module, wanted):
        classes = inspect.getmembers(module, inspect.isclass)
        own = [n for n, c in classes if issubclass(c, Block) and c.__module__ == module.__name__]
        raise BadInput(
            f"{file} has no block '{wanted}': write FILE.py:Class. {suggest(wanted, own)}"
        )
    return require_block(getattr(module, wanted), name)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error


def module_of(path: Path, source: bytes) -> ModuleType:
    """Run a plugin's source once. Its name follows its content, so an edit is loaded afresh."""
    name = f"fadeline_file_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _refuse_namesakes(path, source)
        # It may import its neighbours, but they hide no installed module.
        sys.path += [str(path.parent)] * (str(path.parent) not in sys.path)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(path)]
            raise BadInput(
                f"The plugin {path}{''.join(lines[-1:])} is broken: {type(error).__name__}: {error}"
            ) from error
        sources[name] = path, source
    return sys.modules[name]


def _refuse_namesakes(path: Path, source: bytes) -> None:
    """Python has one module of each name, so it would get another plugin's neighbour."""
    earlier = [
        folder for folder in {p.parent for p, _ in sources.values()} if folder != path.parent
    ]
    for name in re.findall(r"(?m)^\s*(?:from|import)\s+(\w+)", source.decode(errors="replace")):
        own = path.with_name(f"{name}.py")
        for other in (folder / own.name for folder in earlier):
            if own.is_file() and other.is_file() and own.read_bytes() != other.read_bytes():
                raise BadInput(f"{path} imports {own}, but {other} has that name too. Rename one.")
