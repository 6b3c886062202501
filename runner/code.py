"""What a block's code is: its package's source, the code as loaded, and the libraries it uses."""

import inspect
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

import fadeline.blocks
from fadeline.blocks import Block

from .digests import digest, digest_bytes, digest_files

LIBRARIES = ("fadeline", "numpy", "scipy", "numba", "soundfile", "soxr", "rapidfuzz")


@cache
def versions() -> dict[str, str]:
    """Of the libraries that decide results."""
    return {name: version(name) for name in LIBRARIES}


def digest_code(block: type[Block]) -> str:
    """Changes whenever the class may compute something else."""
    own = [
        base
        for base in block.__mro__
        if issubclass(base, Block) and not base.__module__.startswith("fadeline.blocks.")
    ]
    loaded = [list(_as_loaded(base, base.__module__, set())) for base in own]
    return digest(block.__qualname__, _built_in(), [_package(b.__module__) for b in own], loaded)


@cache
def _built_in() -> str:
    return digest(versions(), _package(fadeline.blocks.__name__, whole=False))


def _package(module: str, whole: bool = True) -> list[str]:
    """The source of a module's package. A script is left out: most of it is not the block."""
    top = sys.modules.get(module.partition(".")[0] if whole else module)
    if module == "__main__" or not (top and (hasattr(top, "__path__") or hasattr(top, "__file__"))):
        return []
    roots = [Path(root) for root in getattr(top, "__path__", None) or [str(top.__file__)]]
    return [digest_files(root, "*.py") for root in roots if root.exists()]


def _as_loaded(value: Any, home: str, seen: set[int]) -> Iterator[str]:
    """The bytecode of a class or function from `home`, and all that it refers to.

    Files alone would miss a notebook's cells, and a module edited since it was imported.
    """
    value = getattr(value, "py_func", value)
    for holder in ("__func__", "__wrapped__", "fget", "func"):
        value = (inspect.getattr_static(value, holder, None) and getattr(value, holder)) or value
    if isinstance(value, str | int | float | bytes | Path | None):
        yield repr(value)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value)))
    elif id(value) in seen:
        return
    elif isinstance(value, ModuleType | type | FunctionType) and _module(value) != home:
        name = _module(value).partition(".")[0]
        release = getattr(sys.modules.get(name), "__version__", None)
        settled = release or name == "fadeline" or name in sys.stdlib_module_names
        yield f"{name} {getattr(value, '__qualname__', '')}"
        yield str(release if settled else _package(name))
    elif (parts := _parts(value)) is not None:
        seen |= {id(value)} if isinstance(value, type | FunctionType) else set()
        for part in parts:
            yield from _as_loaded(part, home, seen)
    else:
        try:
            yield digest_bytes(cloudpickle.dumps(value))
        except Exception:  # Such as a lock or an open file, which holds no code.
            yield type(value).__name__


def _module(value: Any) -> str:
    return value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType):
        used = [value.__globals__.get(name) for name in _names(value.__code__)]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]
    if isinstance(value, type):
        machinery = ("__", "_abc", "model_")
        return [
            (name, item)
            for name, item in vars(value).items()
            if inspect.isfunction(item) or not name.startswith(machinery)
            if not name.startswith("model_")
        ]
    return None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
