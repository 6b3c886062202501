"""The `train` key, which sets the conditions of a learner's training speech."""

import itertools
import math
from typing import Any

import networkx as nx

from fadeline.blocks import Block, Channel, Source
from fadeline.blocks.calls import require_off_switch
from fadeline.blocks.errors import suggest

from .document import Text, show
from .drafts import Draft
from .faults import Faults
from .parameters import accepts_word
from .wiring import Node, build

MAX_CONDITIONS = 64
_SWITCH = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


def conditions_of(
    learner: Draft, drafts: dict[str, Draft], dag: nx.DiGraph, faults: Faults
) -> list[dict[str, Block]]:
    """Return each combination of the values listed, as blocks that stand in for nodes upstream.

    A channel that has no block in a condition is switched off there.
    """
    key = next((key for key in learner.spec if key == "train"), None)
    train = faults.mapping(key, learner.spec[key], "{channel.p: [0, 0.2]}") if key else {}
    if not (key and train):
        return []
    if not hasattr(learner.block, "fit"):
        faults.add(key, f"'{learner.name}' does not learn, so it takes no 'train'. Remove it.")
        return []
    upstream = [
        name
        for name in sorted(nx.ancestors(dag, learner.name))
        if not (hasattr(block := drafts[name].block, "fit") or issubclass(block or Block, Source))
    ]
    choices: dict[tuple[str, Text], list[Any]] = {}
    for target, values in train.items():
        name, _, parameter = target.partition(".")
        listed = values if isinstance(values, list) else [values]
        if name not in upstream or not listed:
            faults.add(
                target,
                "'train' gives values to node.parameter, for a node upstream that is neither the "
                f"source nor a learner; '{target}' does not. {suggest(name, upstream)}",
            )
            return []
        switches = all(show(value).lower() in _SWITCH for value in listed)
        if not (parameter or (switches and _is_channel(drafts[name]))):
            faults.add(
                target,
                f"'train' gives a whole node only on or off, and only if it is a channel. "
                f"Otherwise give values to {name}.PARAMETER.",
            )
            return []
        choices[name, Text.at(parameter, target.place)] = listed
    if (count := math.prod(map(len, choices.values()))) > MAX_CONDITIONS:
        faults.add(key, f"'train' makes {count} conditions, and the limit is {MAX_CONDITIONS}.")
        return []
    combinations = itertools.product(*choices.values())
    return [
        _replacement_blocks(dict(zip(choices, c, strict=True)), drafts, faults)
        for c in combinations
    ]


def _replacement_blocks(
    condition: dict[tuple[str, Text], Any], drafts: dict[str, Draft], faults: Faults
) -> dict[str, Block]:
    changes: dict[str, dict[Text, Any]] = {name: {} for name, _ in condition}
    off = set()
    for (name, parameter), value in condition.items():
        if _switches_off(drafts[name], parameter, value):
            off.add(name)
        elif parameter:
            changes[name][parameter] = value
    blocks = {name: build(drafts[name], changes[name], faults) for name in changes.keys() - off}
    return {name: block for name in changes if (block := blocks.get(name)) is not None}


def _is_channel(draft: Draft) -> bool:
    return issubclass(draft.block or Channel, Channel)


def _switches_off(draft: Draft, parameter: str, value: Any) -> bool:
    """Tell whether a value under `train` switches a channel off.

    Among a parameter's values, `off` does so unless the parameter itself can take that word.
    """
    word = show(value).lower()
    if not parameter:
        return not _SWITCH[word]
    field = draft.block.model_fields.get(parameter) if draft.block else None
    if field is None or word not in ("off", "false") or not _is_channel(draft):
        return False
    return not accepts_word(field.annotation, word)


def check_training(
    nodes: dict[str, Node], drafts: dict[str, Draft], dag: nx.DiGraph, faults: Faults
) -> None:
    """Report learners with nothing to learn from, and channels that cannot be switched off."""
    learners = [node for node in nodes.values() if node.block.learns]
    if not learners:
        return
    for learner in learners:
        if learner.block.fit_needs_channel:
            _require_channel_on(learner, drafts, dag, faults)
    for name, node in nodes.items():
        if isinstance(node.block, Source):
            with faults.at(drafts[name].name, f"'{learners[0].name}' learns, but in {name}: "):
                node.block.require_training_data()
        first = next(iter(node.inputs.values()), None)
        if not (isinstance(node.block, Channel) and first and first.node in nodes):
            continue
        downstream = nx.descendants(dag, name)
        later = [learner for learner in learners if learner.name in downstream]
        if any(name not in each for learner in later for each in learner.conditions or [{}]):
            with faults.at(drafts[name].name, f"{name}: "):
                given = nodes[first.node].outputs[first.output]
                require_off_switch(node.block, given, node.outputs)


def _require_channel_on(
    learner: Node, drafts: dict[str, Draft], dag: nx.DiGraph, faults: Faults
) -> None:
    channels = [name for name in nx.ancestors(dag, learner.name) if _is_channel(drafts[name])]
    if not any(name in condition for name in channels for condition in learner.conditions):
        first = "Give it" if channels else "Put a channel before it, and give it"
        faults.add(
            drafts[learner.name].name,
            f"'{learner.name}' learns from what a channel does, but no channel is on in its "
            f"training. {first} train: {{{min(channels, default='channel')}: on}}.",
        )
