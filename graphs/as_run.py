"""A graph's tree with the values that `--set` gave its vars, for the report to print."""

from typing import Any

from .document import Text, show
from .sweep import Axis, Override


def as_run(tree: dict[Text, Any], axes: list[Axis], constant: list[Override]) -> dict[Text, Any]:
    """Return the tree with those vars replaced that `--set` has changed at every point.

    With the same `--set`, it gives the same points under the same labels. So a var keeps its value
    where the file's own axes set it or pass it on, since their labels then tell of the change.
    """
    variables = tree.get(Text("vars"))
    if not isinstance(variables, dict):
        return tree
    overrides = [*constant, *(o for axis in axes for case in axis.cases.values() for o in case)]
    kept = {str(o.target) for o in overrides if not o.late}
    kept |= {target for axis in axes if axis.named for target in axis.targets}
    kept |= {show(o.value).removeprefix("$") for o in overrides if show(o.value).startswith("$")}
    new: dict[str, Any] = {}
    for override in overrides:
        name = _var_behind(override.target, tree)
        if override.late and name in variables and not kept & {name, override.target}:
            new.setdefault(name, override.value)
    changed = {name: new.get(name, value) for name, value in variables.items()}
    return {key: changed if key == "vars" else value for key, value in tree.items()}


def _var_behind(target: str, tree: dict[Text, Any]) -> str:
    """Return the target itself or, for a parameter that is a var's only use, that var."""
    node, _, key = target.partition(".")
    entry = tree[Text("nodes")].get(node)
    value = show(entry.get(key)) if isinstance(entry, dict) else ""
    return value[1:] if value.startswith("$") and show(tree).count(value) == 1 else target
