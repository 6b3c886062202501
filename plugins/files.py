"""Blocks in a Python file that is not installed: `my_blocks.py:Fade`."""

import hashlib
import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType

import cloudpickle

from fadeline.blocks import BadInput, Block
from fadeline.blocks.errors import suggest

from .registry import installed, require_block


def find(name: str, folder: Path) -> type[Block]:
    """The block meant by an installed name, or by FILE.py:Class where FILE starts from `folder`."""
    file, colon, wanted = name.rpartition(":") if not name.endswith(".py") else (name, ":", "")
    if not colon:
        return installed().find(name)
    module = _load((folder / Path(file).expanduser()).resolve())
    if not hasattr(module, wanted):
        classes = inspect.getmembers(module, inspect.isclass)
        own = [n for n, c in classes if issubclass(c, Block) and c.__module__ == module.__name__]
        raise BadInput(
            f"{file} has no block '{wanted}': write FILE.py:Class. {suggest(wanted, own)}"
        )
    return require_block(getattr(module, wanted), name)


def _load(path: Path) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error
    # Named by its content, so that an edited file is loaded afresh.
    name = f"fadeline_file_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            lines = [
                f.lineno
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename == str(path)
            ]
            where = f"{path}:{lines[-1]}" if lines else path
            raise BadInput(
                f"The plugin {where} is broken: {type(error).__name__}: {error}"
            ) from error
        # Workers get the code itself, as they may not have the file.
        cloudpickle.register_pickle_by_value(module)
    return sys.modules[name]
