"""Models and streams as plain arrays with a JSON outline, and back, without pickles."""

import dataclasses
from typing import Any, get_args, get_type_hints

import numpy as np


def pack(value: Any, arrays: list[np.ndarray]) -> Any:
    """The outline of a value. Its arrays are appended to `arrays`."""
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays.append(np.asarray(value))
        return {"array" if isinstance(value, np.ndarray) else "scalar": len(arrays) - 1}
    if isinstance(value, str | int | float | None):
        return value
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        names = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        fields = {name: pack(getattr(value, name), arrays) for name in names}
        return {"class": type(value).__qualname__, "fields": fields}
    if isinstance(value, dict):
        return {"dict": [pack(pair, arrays) for pair in value.items()]}
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": [pack(v, arrays) for v in value]}
    raise TypeError(
        "a model or stream may hold only arrays, numbers and text, in dataclasses, NamedTuples, "
        f"dicts, lists or tuples, not {type(value).__name__}"
    )


def unpack(outline: Any, arrays: list[np.ndarray], annotation: Any) -> Any:
    """Undo `pack`. Classes come from the annotation of what was packed, never from the file."""
    classes: dict[str, Any] = {}
    hints = [annotation]
    while hints:
        hint = hints.pop()
        hints += get_args(hint)
        is_record = dataclasses.is_dataclass(hint) or hasattr(hint, "_fields")
        if is_record and isinstance(hint, type) and hint.__qualname__ not in classes:
            classes[hint.__qualname__] = hint
            hints += [*get_type_hints(hint).values(), *type.__subclasses__(hint)]
    return _build(outline, arrays, classes)


def _build(outline: Any, arrays: list[np.ndarray], classes: dict[str, Any]) -> Any:
    if not isinstance(outline, dict):
        return outline
    if "class" not in outline:
        ((form, content),) = outline.items()
        if form in ("array", "scalar"):
            return arrays[content] if form == "array" else arrays[content][()]
        container = {"dict": dict, "list": list, "tuple": tuple}[form]
        return container(_build(item, arrays, classes) for item in content)
    if (kind := classes.get(outline["class"])) is None:
        raise TypeError(f"annotate fit to return {outline['class']}, so that it can be restored")
    fields = {name: _build(item, arrays, classes) for name, item in outline["fields"].items()}
    if hasattr(kind, "_fields"):
        return kind(**fields)
    # The fields are as __init__ left them, so it must not run again.
    instance = object.__new__(kind)
    for name, item in fields.items():
        object.__setattr__(instance, name, item)
    return instance
