"""Each edge's metrics and each node's time, over one pass."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from .store import Store


@dataclass(frozen=True)
class Activity:
    """What one step did in the first pass. Its time leaves out compilation."""

    seconds: float
    outputs: dict[str, dict[str, float]]
    """The metrics of each output."""


def activity(store: Store, step: str) -> Activity:
    """Add up a step's shards."""
    seconds = 0.0
    sums: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for time, summaries in store.edges(step):
        seconds += time
        for output, summary in summaries.items():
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
