"""`train`: the conditions under which a learner wants its training speech."""

import itertools
import math
from typing import Any

import networkx as nx

from fadeline.blocks import Block, Source
from fadeline.blocks.errors import suggest

from .document import Text
from .drafts import Draft
from .faults import Faults
from .wiring import build

MAX_CONDITIONS = 64


def conditions_of(
    learner: Draft, drafts: dict[str, Draft], dag: nx.DiGraph, faults: Faults
) -> list[dict[str, Block]]:
    """Every combination of the values listed, as the blocks that stand in for nodes upstream."""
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
        if name not in upstream or not parameter or values == []:
            faults.add(
                target,
                "'train' gives values to node.parameter, for a node upstream that is neither the "
                f"source nor a learner; '{target}' does not. {suggest(name, upstream)}",
            )
            return []
        listed = values if isinstance(values, list) else [values]
        choices[name, Text.at(parameter, target.place)] = listed
    if (count := math.prod(map(len, choices.values()))) > MAX_CONDITIONS:
        faults.add(key, f"'train' makes {count} conditions, and the limit is {MAX_CONDITIONS}.")
        return []
    conditions = []
    for values in itertools.product(*choices.values()):
        changes: dict[str, dict[Text, Any]] = {}
        for (name, parameter), value in zip(choices, values, strict=True):
            changes.setdefault(name, {})[parameter] = value
        blocks = {name: build(drafts[name], given, faults) for name, given in changes.items()}
        conditions.append({name: block for name, block in blocks.items() if block is not None})
    return conditions
