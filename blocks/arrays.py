"""Models and streams as flat sets of named arrays, and back."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np


def flatten(value: Any, path: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Each array and scalar in nested dataclasses, NamedTuples and dicts, with its path."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from flatten(item, f"{path}/{name}")
    elif value is not None:
        array = np.asarray(value)
        if array.dtype.hasobject:
            raise TypeError(
                f"'{path or '/'}' is a {type(value).__name__}, but a model or stream may hold "
                "only arrays, numbers and text, in dataclasses, NamedTuples or dicts"
            )
        yield path, array


def rebuild(kind: Any, arrays: Mapping[str, np.ndarray], path: str = "") -> Any:
    """Undo `flatten`, given the annotation of what was flattened."""
    if path in arrays:
        return arrays[path] if arrays[path].ndim or kind is np.ndarray else arrays[path].item()
    below = [key[len(path) + 1 :] for key in arrays if key.startswith(f"{path}/")]
    names = dict.fromkeys(key.partition("/")[0] for key in below)
    for option in [kind] if get_origin(kind) is dict else get_args(kind) or [kind]:
        if dataclasses.is_dataclass(option) or hasattr(option, "_fields"):
            hints = get_type_hints(option)
            own = getattr(option, "_fields", None) or [f.name for f in dataclasses.fields(option)]
            fields = {name: rebuild(hints[name], arrays, f"{path}/{name}") for name in own}
            return option(**fields) if below else None
    item = get_args(kind)[1] if get_origin(kind) is dict else None
    return {name: rebuild(item, arrays, f"{path}/{name}") for name in names} or None
