"""The blocks that installed packages offer through the entry point group `fadeline.blocks`."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from types import ModuleType

from fadeline.blocks import BadInput, Block
from fadeline.blocks.errors import suggest
from fadeline.blocks.ports import ports_of

GROUP = "fadeline.blocks"


def name_of(block: type[Block]) -> str:
    """Return a class's name in snake case: WordAccuracy is word_accuracy."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", block.__name__).lower()


class Registry:
    """The blocks that some entry points offer, by name.

    An entry point that names a module offers each block in it. One that names a class offers
    that block under the entry's own name, and is not imported until it is asked for.
    """

    def __init__(self, entries: Iterable[EntryPoint]) -> None:
        self._offers: dict[str, list[EntryPoint]] = defaultdict(list)
        self._modules: dict[str, str] = {}
        self.broken: list[str] = []
        for entry in entries:
            try:
                offers = [entry] if entry.attr else _entries_in(_load(entry))
            except BadInput as fault:
                self.broken.append(str(fault))
                continue
            for offer in offers:
                if offer.value not in [known.value for known in self._offers[offer.name]]:
                    self._offers[offer.name].append(offer)
                # A built-in block stays in its stage, even if a plugin exports it too.
                if offer.name not in self._modules or entry.module.startswith("fadeline.blocks."):
                    self._modules[offer.name] = entry.module

    @property
    def names(self) -> list[str]:
        """The names of all blocks, in alphabetical order."""
        return sorted(self._offers)

    def module_of(self, name: str) -> str:
        """Return the module whose entry point offers the block of that name."""
        return self._modules[name]

    def find(self, name: str) -> type[Block]:
        """Return the one block of that name."""
        if name not in self._offers:
            remedy = suggest(name, self.names, otherwise="'fadeline blocks' lists them.")
            raise BadInput(" ".join([f"There is no block '{name}'. {remedy}", *self.broken]))
        entry, *duplicates = self._offers[name]
        if duplicates:
            both = " and ".join(offer.value for offer in self._offers[name])
            raise BadInput(f"Two blocks are named '{name}': {both}. Rename or uninstall one.")
        return require_block(_load(entry), entry.value)

    def usable(self) -> dict[str, type[Block]]:
        """Return every block that loads. Those that do not are added to `broken`."""
        blocks = {}
        for name in self.names:
            try:
                blocks[name] = self.find(name)
            except BadInput as fault:
                if str(fault) not in self.broken:
                    self.broken.append(str(fault))
        return blocks


@cache
def installed() -> Registry:
    """Return the registry of the blocks that are installed in this environment."""
    return Registry(entry_points(group=GROUP))


def require_block(candidate: object, name: str) -> type[Block]:
    """Return the candidate, if it is a block class with a sound declaration."""
    if not (inspect.isclass(candidate) and issubclass(candidate, Block)):
        raise BadInput(f"{name} is not a subclass of fadeline.blocks.Block.")
    ports_of(candidate)
    return candidate


def _load(entry: EntryPoint) -> ModuleType:
    try:
        return entry.load()
    except (Exception, SystemExit) as error:
        raise BadInput(
            f"The plugin '{entry.name}' ({entry.value}) is broken: {type(error).__name__}: {error}"
        ) from error


def _entries_in(module: ModuleType) -> list[EntryPoint]:
    """Return the blocks in a module's `__all__` or, without one, those defined in or below it."""
    exported = getattr(module, "__all__", None)
    return [
        EntryPoint(name_of(block), f"{block.__module__}:{block.__qualname__}", GROUP)
        for name, block in inspect.getmembers(module, inspect.isclass)
        if issubclass(block, Block) and hasattr(block, "process") and not name.startswith("_")
        if (
            name in exported
            if exported
            else f"{block.__module__}.".startswith(f"{module.__name__}.")
        )
    ]
