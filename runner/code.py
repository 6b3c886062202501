"""What a block's code is: its package's source, the code as loaded, and the libraries it uses."""

import dis
import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

import fadeline.blocks
from fadeline.blocks import Block
from fadeline.plugins import files

from .digests import digest, digest_bytes, digest_files

LIBRARIES = ("fadeline", "numpy", "scipy", "numba", "soundfile", "soxr", "rapidfuzz")
_SETTLED = {"__main__", "pydantic", *LIBRARIES, *sys.stdlib_module_names}
_distributions = cache(packages_distributions)


def versions(packages: Iterable[str] = ()) -> dict[str, str]:
    """Of the libraries that decide results, and of these packages."""
    plugins = sorted(name for top in packages for name in _distributions().get(top, []))
    return {name: version(name) for name in (*LIBRARIES, *plugins)}


def packages_of(blocks: Iterable[Block]) -> set[str]:
    """The plugin packages that these are imported from. Other classes travel with a job."""
    kinds = {type(block) for block in blocks}
    modules = {kind.__module__ for kind in kinds if "<locals>" not in kind.__qualname__}
    return {name.partition(".")[0] for name in modules - files.sources.keys()} - _SETTLED


def digest_installed(packages: Iterable[str]) -> str:
    """Of the code that a worker must have for itself."""
    return digest(_built_in(), _with_imports([], packages))


def digest_code(block: type[Block]) -> str:
    """Changes whenever the class may compute something else."""
    own = [
        base
        for base in block.__mro__
        if issubclass(base, Block) and not base.__module__.startswith("fadeline.blocks.")
    ]
    roots = [
        root for base in own if base.__module__ != "__main__" for root in _roots(base.__module__)
    ]
    loaded = [list(_as_loaded(base, base.__module__, set())) for base in own]
    return digest(block.__qualname__, _built_in(), _with_imports(roots), loaded)


@cache
def _built_in() -> str:
    # These modules decide what each block is fed, in training and after.
    feeding = [Path(__file__).with_name(f"{name}.py") for name in ("plan", "steps", "training")]
    roots = [Path(fadeline.blocks.__file__).parent, *feeding]
    return digest(versions(), [digest_files(root, "*.py") for root in roots])


def _roots(module: str) -> list[Path]:
    """The folders of a module's package, or else its file."""
    name = module.partition(".")[0]
    if top := sys.modules.get(name):
        roots = getattr(top, "__path__", [getattr(top, "__file__", None)])
    else:
        spec = find_spec(name) if name else None
        roots = (spec.submodule_search_locations or [spec.origin]) if spec else []
    return [Path(root) for root in roots if root and Path(root).exists()]


def _with_imports(sources: list[Path], imports: Iterable[str] = ()) -> dict[str, Any]:
    """Source files, the source of what they import, and the versions of installed libraries."""
    found: dict[str, Any] = {}
    sources, names = list(sources), set(imports)
    while sources or names:
        if sources:
            root = sources.pop()
            found[digest_files(root, "*.py")] = None
            for path in root.rglob("*.py") if root.is_dir() else [root]:
                with suppress(SyntaxError, ValueError):
                    names.update(_imports(compile(path.read_bytes(), path, "exec")))
        elif (name := names.pop().partition(".")[0]) not in {*found, *_SETTLED}:
            roots = _roots(name)
            installed = [root for root in roots if root.parent.name.endswith("-packages")]
            found[name] = installed and [version(each) for each in _distributions().get(name, [])]
            sources += [] if found[name] else roots
    return found


def _imports(code: CodeType) -> Iterator[str]:
    for part in _nested(code):
        yield from (op.argval for op in dis.get_instructions(part) if op.opname == "IMPORT_NAME")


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
        yield digest(getattr(value, "__qualname__", ""), _with_imports([], [_module(value)]))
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
        return [
            value.co_code,
            value.co_names,
            value.co_consts,
            digest(_with_imports([], _imports(value))),
        ]
    if isinstance(value, FunctionType):
        used = [value.__globals__.get(name) for c in _nested(value.__code__) for name in c.co_names]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]
    if isinstance(value, type):
        machinery = ("__", "_abc")
        return [
            (name, item)
            for name, item in vars(value).items()
            if inspect.isfunction(item) or not name.startswith(machinery)
            if not name.startswith("model_")
        ]
    return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
