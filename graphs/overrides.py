"""One point's nodes: the graph's own, after overrides and with sub-graphs opened."""

from typing import Any

from .document import Text
from .drafts import Draft, draft_of
from .faults import Faults
from .nesting import open_parts, rewire
from .sweep import Override


def drafts_at(
    nodes: dict[Text, Any], values: dict[Text, Any], overrides: list[Override], faults: Faults
) -> dict[str, Draft]:
    """Apply the overrides in order, given the vars' values at this point.

    A parameter that the node's block does not have at this point is passed over: whether an
    override matches nothing is decided over the whole sweep.
    """
    drafts = {str(name): draft_of(name, spec, values, faults) for name, spec in nodes.items()}
    outputs: dict[str, dict[str, Text]] = {}
    while True:
        inner = []
        # Those aimed inside a sub-graph wait until it is open.
        for override in sorted(overrides, key=lambda override: override.target.count("/")):
            name = override.target.partition(".")[0]
            if "/" in name and any(d.part and name.startswith(f"{k}/") for k, d in drafts.items()):
                inner.append(override)
            else:
                _apply(override, drafts, values, faults)
        if not any(draft.part for draft in drafts.values()):
            rewire(drafts, outputs, faults)
            return drafts
        drafts, overrides = open_parts(drafts, outputs, faults), inner


def _apply(
    override: Override, drafts: dict[str, Draft], values: dict[Text, Any], faults: Faults
) -> None:
    target, value = override.target, override.value
    name, _, key = target.partition(".")
    if not key and (name in drafts or (isinstance(value, dict) and "block" in value)):
        old = drafts.get(name, Draft(target, {}))
        drafts[name] = new = draft_of(target, value, values, faults)
        new.spec = {k: v for k, v in old.spec.items() if k == "in"} | new.spec
        new.vars = {k: v for k, v in old.vars.items() if k == "in"} | new.vars
        new.overrides, new.within = [*old.overrides, override], old.within
    elif name in drafts and (draft := drafts[name]).takes(key):
        draft.assign(Text.at(key, target.place), value, values, faults)
        draft.overrides.append(override)
