"""Performing tasks. The same code runs in every kind of worker."""

import pickle
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fadeline.blocks import Counts, Item, Metric
from fadeline.blocks.calls import Outputs

from ..digests import digest_arrays
from ..errors import naming_node
from ..planning.code import Code
from ..planning.plan import Plan
from ..planning.steps import Batches, Step
from ..planning.tasks import Outcome, Task
from .evaluation import Evaluator
from .stopwatch import Stopwatch, untimed_imports
from .stream_cache import StreamCache


@dataclass(frozen=True)
class Job:
    """All that a worker needs for any task. It is sent to each worker once."""

    steps: dict[str, Step]
    models: dict[str, Any]
    shards: dict[str, list[list[Item]]]
    seed: int
    code: Code

    @classmethod
    def of(cls, plan: Plan, models: dict[str, Any]) -> "Job":
        """Return the part of a plan that measures, without what only training needs."""
        steps = plan.measured
        code = Code.union(step.identity.code for step in steps.values())
        return cls(steps, models, plan.shards, plan.seed, code)


class Worker:
    """One job in one process or thread."""

    def __init__(self, job: Job, bundle: Path | None = None) -> None:
        self.job, self.cache = job, StreamCache()
        self.evaluator = Evaluator(job.steps, job.models, job.code, bundle)
        self.batches = {
            key: Batches(shards, job.seed, "test") for key, shards in job.shards.items()
        }
        steps = job.steps
        feeds = (w.node for step in steps.values() if step.random for w in step.inputs.values())
        self.constant = {key for key in feeds if not steps[key].random}
        """The steps that are the same in every pass, and feed steps that are not."""
        # Once it has freed a block this large, glibc keeps freed memory for the next array,
        # and does not hand it back to be faulted in again. That saves a tenth of the time.
        np.empty(30_000_000, np.uint8)

    def perform(self, task: Task) -> Outcome:
        """Run one task."""
        batch = self.batches[task.source].at(task.shard, task.pass_)
        outcome, stopwatch = Outcome(task, {}, {}, {}, {}, {}), Stopwatch()
        # The first pass describes every edge, so it skips none.
        kept = self.cache.get(task.shard) if task.pass_ else {}
        with untimed_imports:
            for step, outputs in self.evaluator.evaluate(task.targets, kept, batch):
                outcome.seconds[step.key] = stopwatch.lap()
                if isinstance(step.block, Metric):
                    outcome.counts[step.key] = outputs[""]
                elif task.pass_ == 0:
                    with naming_node(step.name, step.point):
                        outcome.summaries[step.key] = {k: v.summary() for k, v in outputs.items()}
                if task.pass_ == 0 and step.identity.plugin:
                    outcome.digests[step.key] = _digest(outputs)
                if step.key in self.constant:
                    self.cache.put(task.shard, step.key, outputs)
                stopwatch.lap()
        return outcome._replace(files=self.evaluator.watcher.take())

    def close(self) -> None:
        """Give up the disk space of the cached streams."""
        self.cache.file.close()


def _digest(outputs: Outputs) -> str:
    try:
        return digest_arrays([o.tallies if isinstance(o, Counts) else o for o in outputs.values()])
    except (TypeError, pickle.PicklingError):  # What cannot be compared is never taken as equal.
        return uuid.uuid4().hex
