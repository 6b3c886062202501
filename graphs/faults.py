"""Collecting every fault of a graph, so that all are reported at once."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fadeline.blocks import BadInput

from .document import Text, is_null, show


class Faults:
    """A graph's fault messages with their places. One that recurs across the sweep is kept once."""

    def __init__(self) -> None:
        self._found: dict[str, list[str]] = {}
        self.point = ""
        """The point being checked."""
        self.points = 1

    def __len__(self) -> int:
        return len(self._found)

    def add(self, where: Text, message: str) -> None:
        """Record a fault at the place where `where` was typed."""
        points = self._found.setdefault(f"{where.place}: {message}", [])
        if self.point and self.point not in points[-1:]:
            points.append(self.point)

    @contextmanager
    def at(self, where: Text, prefix: str = "") -> Iterator[None]:
        """Record whatever a block's own code raises inside, and carry on."""
        try:
            yield
        except BadInput as error:
            for message in error.args:
                self.add(where, f"{prefix}{message}")
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            self.add(where, f"{prefix}{error!r} at {last.filename}:{last.lineno}.")

    def mapping(self, key: Text, value: Any, example: str) -> dict[Text, Any]:
        """Return the value of a key that must hold a mapping, or an empty one if it does not."""
        if isinstance(value, dict):
            return value
        if not is_null(value):
            self.add(key, f"'{key}' must be a mapping, such as {example}, not {show(value)}.")
        return {}

    def raise_any(self) -> None:
        """Raise all the faults found as one BadInput, if there are any."""
        if self._found:
            raise BadInput(
                *(
                    f"{message} (at {points[0]})" if 0 < len(points) < self.points else message
                    for message, points in self._found.items()
                )
            )
