"""Finding blocks by name."""

from .files import find
from .registry import Registry, installed, name_of

__all__ = ["Registry", "find", "installed", "name_of"]
