"""Planning, execution, results and the command line."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import run

__all__ = ["run"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `fadeline --help` does not wait for NumPy.
    if name != "run":
        raise AttributeError(name)
    from .api import run

    return run
