"""Each edge's metrics and each node's time, over one pass."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from .migrations import edge_metrics_of_format_1
from .record import NodeRecord
from .store import Store


@dataclass(frozen=True)
class Activity:
    """What one step did in the first pass. Its time leaves out what a worker does only once."""

    seconds: float
    outputs: dict[str, dict[str, float]]
    """The metrics of each output."""


@dataclass(frozen=True)
class NodeTrace:
    """One node at one point: how it is set and wired, what left it, and how long it took."""

    node: str
    block: str
    parameters: dict[str, Any]
    inputs: dict[str, str]
    types: dict[str, str]
    activity: Activity

    @classmethod
    def of(cls, name: str, node: NodeRecord, activity: Activity) -> "NodeTrace":
        """Combine a node's record with what its step did."""
        outputs = {
            output: edge_metrics_of_format_1(node.types[output], metrics)
            for output, metrics in activity.outputs.items()
        }
        did = Activity(activity.seconds, outputs)
        return cls(name, node.block, node.parameters, node.inputs, node.types, did)


def activity(store: Store, step: str) -> Activity:
    """Add up a step's shards."""
    seconds = 0.0
    sums: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for about in store.first_pass(step):
        seconds += about["seconds"]
        for output, summary in about.get("edges", {}).items():
            for name, figure in summary.items():
                sums[output][name] = sums[output].get(name, 0) + np.atleast_1d(figure)
    outputs = {
        output: {
            name: float(parts[0] if len(parts) == 1 else parts[0] / parts[1])
            for name, parts in figures.items()
            if len(parts) == 1 or parts[1]
        }
        for output, figures in sums.items()
    }
    return Activity(seconds, outputs)
