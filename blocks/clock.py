"""The clock by which a node is timed.

It counts one thread's processor time, and stands still for work that each worker does once, such as
loading a model. So a node's time does not depend on the number of workers.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class _Pauses(threading.local):
    depth = 0
    began = 0.0
    total = 0.0


_pauses = _Pauses()


def seconds() -> float:
    """Return this thread's processor time, less that of its finished pauses."""
    return time.thread_time() - _pauses.total


def pause() -> None:
    """Stop the clock until `resume`. Pauses may nest."""
    if not _pauses.depth:
        _pauses.began = time.thread_time()
    _pauses.depth += 1


def resume() -> None:
    """End the latest pause."""
    _pauses.depth -= 1
    if not _pauses.depth:
        _pauses.total += time.thread_time() - _pauses.began


@contextmanager
def untimed() -> Iterator[None]:
    """Leave some work out of the node's time. It also serves as a function's decorator."""
    pause()
    try:
        yield
    finally:
        resume()


def call_untimed(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call a function, and leave it out of the node's time."""
    with untimed():
        return function(*arguments, **keywords)
