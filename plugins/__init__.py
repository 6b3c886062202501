"""Finding blocks by name, and checking and scaffolding other people's."""

from .contract import check_block
from .files import find
from .registry import Registry, installed, name_of

__all__ = ["Registry", "check_block", "find", "installed", "name_of"]
