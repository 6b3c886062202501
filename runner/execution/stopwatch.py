"""Timing nodes, without the imports and the compilation that their first call sets off."""

import builtins
import threading
from functools import partial

from numba.core import event

from fadeline.blocks import clock


class _Compilation(event.Listener):
    """Numba holds one lock while it compiles or loads a kernel, and announces that lock."""

    def on_start(self, _: event.Event) -> None:
        clock.pause()

    def on_end(self, _: event.Event) -> None:
        clock.resume()


event.register("numba:compiler_lock", _Compilation())


class Stopwatch:
    """Gives the seconds from one lap to the next."""

    def __init__(self) -> None:
        self.start = clock.seconds()

    def lap(self) -> float:
        """Return the seconds since the last lap."""
        start, self.start = self.start, clock.seconds()
        return self.start - start


class _UntimedImports:
    """While any thread is inside this context, the clock stops during `import` statements.

    Python announces the start of an import but not its end, so the import function is wrapped.
    """

    def __init__(self) -> None:
        self.lock, self.threads = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.threads:
                self.original = builtins.__import__
                builtins.__import__ = partial(clock.call_untimed, self.original)
            self.threads += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.threads -= 1
            if not self.threads:
                builtins.__import__ = self.original


untimed_imports = _UntimedImports()
