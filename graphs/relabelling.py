"""Keeping labels true when `--set` changes something that an axis decides.

`--set decoder=mmse --set 'decoded={block: gmm_p}'` does not run `mmse`, so its label becomes
"decoded: gmm_p". A case of which all or most is left becomes "NAME with CHANGE".
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from fadeline.blocks import Metric

from .document import Text, show
from .settings import Settings
from .sweep import Axis

MOST_SPELT_OUT = 2
"""A label lists what is left of its case if that is no more than so many settings."""
Key = tuple[str, str]
"""A node, and one of its parameters, `block`, `in` or `train`."""


@dataclass
class _Effect:
    """What `--set` does to one label, over all the points that have it."""

    changes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The new values of each thing that changed."""
    left: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The values of what the case itself sets, and `--set` has left alone."""
    replaced: bool = False
    """Something that the label stands for is gone."""
    used: bool = False
    graphs: list[str] = field(default_factory=list)


class Relabelling:
    """Compares each point with what it would be without the `--set` of other targets."""

    def __init__(self) -> None:
        self._effects: dict[tuple[str, str], _Effect] = defaultdict(_Effect)

    def compare(self, axis: Axis, label: str, before: Settings, after: Settings) -> None:
        """Take in one point."""
        old, new = _running(before), _running(after)
        effect, case = self._effects[axis.name, label], axis.cases[label]
        own = _holding(old, [override.value for override in case])
        # A value such as `$loss` is replaced on the way, so these are found by name.
        for override in case:
            node, _, key = override.target.partition(".")
            own |= {(node, key or "block")} & old.keys()
        decided = own | _holding(old, [before.values.get(Text(t)) for t in axis.targets])
        for target in axis.targets - before.values.keys():
            node, _, key = target.partition(".")
            decided.add((node, key or "block"))
        nodes = {node for node, _ in old}
        changed = {k for k in decided if k[0] in nodes and _text(old, k) != _text(new, k)}
        reset = Counter(node for node, _ in changed - new.keys())
        for node, key in changed:
            if (node, "block") not in new and node != "stop":
                effect.changes[f"no {node}"].add("")
            elif _text(old, (node, "block")) != _text(new, (node, "block")):
                effect.changes[node].add(_text(new, (node, "block")))
            elif reset[node] > 1:
                # A list of parameters that are back at their defaults would not say what ran.
                effect.changes[f"{node} as set"].add("")
            else:
                effect.changes[f"{node}.{key}"].add(_text(new, (node, key)))
        for node, key in own - changed:
            effect.left[node if key == "block" else f"{node}.{key}"].add(_text(new, (node, key)))
        # A case that sets nothing stands for the graph's own block.
        effect.replaced |= bool(own & changed) if own else any(k == "block" for _, k in changed)
        is_var = axis.name in before.values and not axis.named
        effect.used |= not is_var or bool(own or _holding(new, [case[0].value]))
        effect.graphs.append(show({f"{node}.{key}": new[node, key] for node, key in sorted(new)}))

    def labels(self, axis: Axis) -> dict[str, str]:
        """Return the true label for each label of the axis. Equal graphs may now share one."""
        renamed: dict[str, str] = {}
        owners: dict[str, list[str]] = {}
        for label in axis.cases:
            effect = self._effects.get((axis.name, label), _Effect(used=True))
            whole = _worded(effect.left | effect.changes)
            respelt = effect.replaced and len(effect.left) <= MOST_SPELT_OUT
            if not effect.changes:
                renamed[label] = label if effect.used else "(unused)"
            elif respelt and owners.setdefault(whole, effect.graphs) == effect.graphs:
                renamed[label] = whole
            else:
                renamed[label] = f"{label} with {_worded(effect.changes)}"
        return renamed


def _worded(settings: dict[str, set[str]]) -> str:
    parts = []
    for thing, (value, *others) in sorted(settings.items()):
        parts.append(f"{thing} as set" if others else f"{thing}: {value}" if value else thing)
    # On the command line, a comma would end the label.
    return " and ".join(parts).replace(",", ";")


def _text(settings: dict[Key, Any], key: Key) -> str:
    return show(settings.get(key, "default"))


def _running(settings: Settings) -> dict[Key, Any]:
    """Return all that is set on the nodes that a metric depends on, and in the stop rule."""
    drafts = settings.drafts
    pending = [name for name, draft in drafts.items() if issubclass(draft.block or Metric, Metric)]
    found: dict[Key, Any] = {("stop", key): value for key, value in settings.stop.items()}
    while pending:
        name = pending.pop()
        if name in drafts and (name, "block") not in found and drafts[name].spec:
            found |= {(name, key): value for key, value in drafts[name].spec.items()}
            wires = _scalars(drafts[name].spec.get(Text("in")))
            pending += [show(wire).partition(".")[0] for wire in wires]
    return found


def _holding(settings: dict[Key, Any], values: list[Any]) -> set[Key]:
    """Find where these values ended up. Vars and sub-graphs pass on the very same objects."""
    typed = {id(scalar) for scalar in _scalars(values)}
    return {key for key, value in settings.items() if typed & set(map(id, _scalars(value)))}


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    elif value is not None:
        yield value
