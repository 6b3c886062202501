"""One point's nodes: the graph's own, after overrides and with vars filled in."""

from dataclasses import dataclass, field
from typing import Any

from fadeline.blocks import BadInput, Block
from fadeline.blocks.errors import suggest
from fadeline.plugins import find
from fadeline.plugins.registry import require_block

from .document import Text, show
from .faults import Faults
from .sweep import Override

NODE_KEYS = ("block", "in", "train")
"""A node's other keys are its block's parameters."""


@dataclass
class Draft:
    """A node as it is written at one point, before it is checked."""

    name: Text
    spec: dict[Text, Any]
    block: type[Block] | None = None
    overrides: list[Override] = field(default_factory=list)
    """Those that took effect on this node."""
    vars: dict[str, set[str]] = field(default_factory=dict)
    """Those that each key uses."""

    def assign(self, key: Text, value: Any, values: dict[Text, Any], faults: Faults) -> None:
        """Set one key, filling in the vars."""
        self.vars[key] = set()
        self.spec.pop(key, None)
        self.spec[key] = fill(value, values, self.vars[key], faults)
        if key == "block":
            self.block = _find(self, faults)


def drafts_at(
    nodes: dict[Text, Any], values: dict[Text, Any], overrides: list[Override], faults: Faults
) -> dict[str, Draft]:
    """Apply the overrides in order, given the vars' values at this point.

    A parameter that the node's block does not have at this point is passed over: whether an
    override matches nothing is decided over the whole sweep.
    """
    drafts = {str(name): _draft(name, spec, values, faults) for name, spec in nodes.items()}
    for override in overrides:
        target, value = override.target, override.value
        name, _, key = target.partition(".")
        if not key and (name in drafts or (isinstance(value, dict) and "block" in value)):
            old = drafts.get(name, Draft(target, {}))
            drafts[name] = new = _draft(target, value, values, faults)
            new.spec = {k: v for k, v in old.spec.items() if k == "in"} | new.spec
            new.vars = {k: v for k, v in old.vars.items() if k == "in"} | new.vars
            new.overrides = [*old.overrides, override]
        elif name in drafts and _takes(draft := drafts[name], key):
            draft.assign(Text.at(key, target.place), value, values, faults)
            draft.overrides.append(override)
    return drafts


def _takes(draft: Draft, key: str) -> bool:
    return key in NODE_KEYS or draft.block is None or key in draft.block.model_fields


def _draft(name: Text, spec: Any, values: dict[Text, Any], faults: Faults) -> Draft:
    draft = Draft(name, {})
    if isinstance(spec, Text):
        spec = fill(spec, values, draft.vars.setdefault("", set()), faults)
    if "." in name:
        faults.add(name, f"a node's name cannot have a dot in it, as '{name}' does. Rename it.")
    if isinstance(spec, dict) and "block" in spec:
        for key, value in spec.items():
            draft.assign(key, value, values, faults)
    else:
        example = show(spec) if isinstance(spec, Text) and spec else "plp"
        faults.add(name, f"the node '{name}' must name its block, as in {{block: {example}}}.")
    return draft


def _find(draft: Draft, faults: Faults) -> type[Block] | None:
    wanted = draft.spec[Text("block")]
    if isinstance(wanted, Unset):
        return None
    with faults.at(wanted if isinstance(wanted, Text) else draft.name):
        if isinstance(wanted, Text):
            return find(wanted, wanted.place.folder)
        if isinstance(wanted, type):
            return require_block(wanted, wanted.__name__)
        raise BadInput(f"'block' takes a block's name, not {show(wanted)}.")
    return None


class Unset:
    """Stands for a var that does not exist, whose fault is already recorded."""


def fill(value: Any, values: dict[Text, Any], used: set[str], faults: Faults) -> Any:
    """A copy in which each scalar `$name` is that var's value. `$$` is a plain dollar sign."""
    if isinstance(value, dict):
        return {key: fill(item, values, used, faults) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, values, used, faults) for item in value]
    if not (isinstance(value, Text) and value.startswith("$")):
        return value
    name = Text.at(value[1:], value.place, value.quoted)
    if name.startswith("$"):
        return name
    if name not in values:
        remedy = suggest(name, values, "Declare it under 'vars', and use it as a whole value.")
        faults.add(value, f"there is no var '{name}'. {remedy}")
        return Unset()
    used.add(name)
    return values[name]
