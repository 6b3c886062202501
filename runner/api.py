"""A run from start to end, and a stored one read back."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import loky
from threadpoolctl import threadpool_limits

from fadeline.blocks import BadInput
from fadeline.graphs import Graph, load
from fadeline.graphs.labels import one_point, select
from fadeline.graphs.redrawing import StoredGraph

from .errors import RunFailed
from .execution.display import Display
from .execution.interrupts import interrupts_reported
from .execution.passes import run_passes
from .execution.pools import local_pool
from .execution.probing import Prober, report_requests, request
from .execution.reuse import CountReuse
from .execution.training import Trainer
from .execution.worker import Job
from .planning.plan import Plan
from .reports.run import Run
from .statistics.analysis import axes_of
from .statistics.results import Results, gather
from .storage.database import Damaged, connect
from .storage.probes import Probe
from .storage.progress import progress_of
from .storage.record import Analysis, record_of
from .storage.store import Store
from .storage.written import WrittenFiles, report_files

Labels = Mapping[str, Any] | str
"""Labels, as {"receiver": "rho"} or "receiver=rho". One that a single axis has may stand alone."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the `results` of the whole passes done by then."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


def run(
    graph: str | Path | Mapping[str, Any] | Graph,
    set: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    baseline: Labels = "",
    by: str | None = None,
    pool: Sequence[str] | str = (),
    point: Labels = "",
    probe: Sequence[str] | str = (),
    utterances: Sequence[str] | str = (),
    progress: bool = True,
) -> Run:
    """Run a shipped graph, a file or a dict, with the options of `fadeline run`.

    `set` holds overrides, as in `{"loss": [0.1, 0.5], "corpus": "fsdd"}`. Raises BadInput,
    RunFailed or Interrupted.
    """
    if workers is not None and (workers < 1 or cluster):
        raise BadInput("workers must be at least 1, and is left out with a cluster.")
    graph = graph if isinstance(graph, Graph) else load(graph, set)
    analysis = Analysis(select(graph.axes, baseline), by, _names(pool))
    chosen = one_point(graph.axes, point)
    folder, display = None if out is None else Path(out).expanduser(), Display(progress)
    if folder:
        metrics = {name for each in graph.points for name in each.metrics}
        WrittenFiles(folder).require_free(report_files(metrics, graph.presentation.figures))
    pool_notes: list[str] = []
    # One BLAS thread here as in the workers, so that rounding is the same everywhere.
    with (
        threadpool_limits(1),
        connect(folder) as db,
        _pools(workers, cluster, display, pool_notes) as open_pool,
    ):
        store, plan = Store(db), Plan(graph, seed)
        record = record_of(graph, plan, analysis, chosen)
        axes_of(record)
        planned = next(each for each in plan.points if each.point.labels == chosen)
        asked = [request(plan, planned, _names(probe), _names(utterances))] if probe else []
        drawn = report_requests(plan, planned, _names(utterances)[:1]) if folder else []
        if damaged := store.drop_damaged():
            record.notes.append(f"{damaged} stored counts were damaged, and are computed again.")
        probes: list[Probe] = []
        try:
            with interrupts_reported():
                trainer = Trainer(plan, display)
                trainer.train()
                record.notes += trainer.notes()
                prober = Prober(plan, trainer.evaluator)
                probes, pictured = prober.take(asked), prober.take(drawn)
                del prober
                with open_pool(Job.of(plan, trainer.models)) as work:
                    record.notes += pool_notes
                    reuse = CountReuse(plan, trainer, store, work)
                    reuse.complete(record)
                    if folder:
                        store.add_run(record, pictured)
                    run_passes(progress_of(record, store), store, reuse.perform, display)
        except KeyboardInterrupt:
            raise Interrupted(gather(record, store, probes, Run)) from None
        results = replace(gather(record, store, probes, Run), reuse=reuse.summary(record))
        display.say(results.reuse)
        if folder:
            _save(results, pictured, folder, keep_probes=False)
        return results


def report(
    folder: str | Path,
    *,
    number: int | None = None,
    baseline: Labels | None = None,
    by: str | None = None,
    pool: Sequence[str] | str = (),
    point: Labels | None = None,
    to: str | Path | None = None,
    figures: str | Path | Mapping[str, Any] | None = None,
) -> Run:
    """Read a stored run, by default the latest, and write its report into `to` or beside it.

    It needs neither the speech nor the plugins. Options left out are as they were in the run.
    `figures` is a graph, or part of one, whose `figures`, `labels` and `finding` replace the run's.
    """
    folder = Path(folder).expanduser()
    with connect(folder, write=False) as db:
        store = Store(db)
        record, pictured = store.run(store.runs() if number is None else number)
        if damaged := store.damaged():
            raise Damaged(
                f"{len(damaged)} counts fail their checksum; a new run computes them again"
            )
        was = record.analysis
        baseline = select(record.axes, was.baseline if baseline is None else baseline)
        record.analysis = Analysis(baseline, by or was.by, _names(pool) or was.pool)
        record.chosen = record.chosen if point is None else one_point(record.axes, point)
        if figures is not None:
            stored = StoredGraph(record.graph, record.axes, record.metrics)
            record.graph, record.presentation = stored.with_presentation(figures)
        axes_of(record)
        results = gather(record, store, [], Run)
        target = Path(to or folder).expanduser()
        WrittenFiles(target).require_free(report_files(record.metrics, record.presentation.figures))
        _save(results, pictured, target, keep_probes=True)
    return results


def _save(results: Results, pictured: list[Probe], folder: Path, keep_probes: bool) -> None:
    """Write the report. However this ends, the caller gets the results."""
    try:
        from .reports.folder import save

        save(results, pictured, folder, keep_probes)
    except KeyboardInterrupt:
        raise Interrupted(results) from None
    except RunFailed as failure:
        failure.results = results
        raise


def _names(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _pools(workers: int | None, cluster: str | None, display: Display, notes: list[str]) -> Any:
    """Return a context that reaches any cluster, and gives the function that opens a pool."""
    if cluster is None:
        return nullcontext(partial(local_pool, workers=workers or loky.cpu_count(), notes=notes))
    try:
        from .execution.cluster import connected
    except ModuleNotFoundError as error:
        raise BadInput(
            f"A cluster needs Dask ({error}). In Fadeline's folder, run: pip install '.[cluster]'"
        ) from error
    return connected(cluster, display)
