"""A run from start to end."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import loky
from threadpoolctl import threadpool_limits

from fadeline.blocks import BadInput
from fadeline.graphs import Graph, load

from .passes import Standing, run_passes
from .plan import Plan
from .pools import local_pool
from .progress import Display
from .results import Results, gather
from .steps import upstream
from .store import Store
from .training import Trainer
from .worker import Job


def run(
    graph: str | Path | Mapping[str, Any] | Graph,
    set: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> Results:
    """Run a shipped graph, a file or a dict, as `fadeline run` does.

    `set` holds overrides, as in `{"loss": [0.1, 0.5], "corpus": "fsdd"}`. `workers` is the number
    of processes, by default one for each core. Raises BadInput or RunFailed.
    """
    if workers is not None and workers < 1:
        raise BadInput(f"workers must be at least 1, not {workers}.")
    graph = graph if isinstance(graph, Graph) else load(graph, set)
    display = Display(progress)
    # One BLAS thread here as in the workers, so that rounding is the same everywhere.
    with threadpool_limits(1), closing(Store()) as store:
        plan = Plan(graph, seed)
        trainer = Trainer(plan, display)
        trainer.train()
        standings = [Standing(route, plan, store) for route in plan.routes]
        with local_pool(_job(plan, trainer.models), workers or loky.cpu_count()) as pool:
            run_passes(standings, store, pool, display)
        return gather(graph, plan, standings, store, list(trainer.notes))


def _job(plan: Plan, models: dict[str, Any]) -> Job:
    targets = [key for route in plan.routes for key in route.targets]
    steps = {key: plan.steps[key] for key in upstream(plan.steps, targets, ())}
    feeds = (wire.node for step in steps.values() if step.random for wire in step.inputs.values())
    reused = frozenset(key for key in feeds if not steps[key].random)
    return Job(steps, models, plan.shards, plan.seed, reused)
