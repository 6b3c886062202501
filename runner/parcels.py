"""A job as bytes, for a process that has never seen the user's script, notebook or plugin files."""

import functools
import io
import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle

from fadeline.blocks import BadInput
from fadeline.plugins import files

from .worker import Job


def wrap(job: Job) -> bytes:
    """Classes of a script or notebook travel by value, and plugin files as their source."""
    buffer = io.BytesIO()
    try:
        _Pickler(buffer).dump(job)
    except (TypeError, pickle.PicklingError) as error:
        raise BadInput(
            f"A block cannot be sent to the workers: {error}. "
            "Move it to a file (block: FILE.py:Class), or use one worker."
        ) from error
    return pickle.dumps((files.sources, buffer.getvalue()))


def unwrap(parcel: bytes) -> Job:
    """Undo `wrap`."""
    sources, job = pickle.loads(parcel)
    for path, source in sources.values():
        files.module_of(path, source)
    return pickle.loads(job)


class _Pickler(cloudpickle.Pickler):
    """Sends the two usual ways of loading something once, which cloudpickle alone cannot."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)
