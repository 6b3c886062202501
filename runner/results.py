"""What a run found."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fadeline.graphs import Graph
from fadeline.plugins import name_of

from .edges import Activity, activity
from .intervals import estimate
from .passes import Standing
from .plan import Plan
from .store import Store

SYNTHETIC = "These figures come from synthetic speech, not from recordings."


@dataclass(frozen=True)
class Row:
    """One figure at one point, with its 95 % interval."""

    labels: dict[str, str]
    metric: str
    unit: str
    value: float | None
    low: float | None
    high: float | None
    n: int
    synthetic: bool


@dataclass(frozen=True)
class Trace:
    """One node at one point: how it is wired, what left it, and how long it took in one pass."""

    node: str
    block: str
    inputs: dict[str, str]
    types: dict[str, str]
    activity: Activity


@dataclass(frozen=True)
class Results:
    """Iterating gives one dict per figure, with the columns of the CSV."""

    title: str
    axes: dict[str, list[str]]
    columns: str | None
    rows: list[Row]
    notes: list[str]
    traces: list[tuple[dict[str, str], list[Trace]]]
    """For each point, its labels and its nodes."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # A table that is saved without its notes still says that its speech was synthetic.
        mark = "corpus" not in self.axes and any(row.synthetic for row in self.rows)
        for row in self.rows:
            corpus = {"corpus": "synthetic" if row.synthetic else "recorded"} if mark else {}
            figure = {"value": row.value, "low": row.low, "high": row.high, "n": row.n}
            yield corpus | row.labels | {"metric": row.metric, "unit": row.unit} | figure

    def __len__(self) -> int:
        return len(self.rows)


def gather(
    graph: Graph, plan: Plan, standings: list[Standing], store: Store, notes: list[str]
) -> Results:
    """The results of the whole passes run so far."""
    rows, traces = [], []
    activities: dict[str, Activity] = {}
    for standing in (standing for standing in standings if standing.passes):
        point, keys = standing.route.point, standing.route.keys
        synthetic = plan.catalogs[standing.route.source].synthetic
        # A source that draws its own data gives new utterances in every pass.
        repeats = standing.passes if plan.steps[next(iter(keys.values()))].random else 1
        for name in point.metrics:
            for field, tally in store.tallies(keys[name], standing.passes).items():
                metric, found = f"{name}.{field}".rstrip("."), estimate(tally, repeats)
                n = round(tally.n.sum())
                rows.append(Row(point.labels, metric, tally.unit, *found, n, synthetic))
        nodes = []
        for name, node in point.nodes.items():
            if keys[name] not in activities:
                activities[keys[name]] = activity(store, keys[name])
            inputs = {port: ".".join(filter(None, wire)) for port, wire in node.inputs.items()}
            types = {output: kind.__name__ for output, kind in node.outputs.items()}
            nodes.append(
                Trace(name, name_of(type(node.block)), inputs, types, activities[keys[name]])
            )
        traces.append((point.labels, nodes))
    catalogs = plan.catalogs.values()
    about = [SYNTHETIC for c in catalogs if c.synthetic] + [n for c in catalogs for n in c.notes]
    notes = list(dict.fromkeys([*about, *notes, *_alike(plan)]))
    return Results(graph.title, graph.axes, graph.columns, rows, notes, traces)


def _alike(plan: Plan) -> Iterator[str]:
    """Point out labels that differ in name only, as when `--set` overrides what a case sets."""
    for axis in plan.routes[0].point.labels:
        outputs = defaultdict(list)
        for route in plan.routes:
            outputs[route.point.labels[axis]].append((*route.targets, route.point.stop))
        groups = defaultdict(list)
        for label, found in outputs.items():
            groups[tuple(found)].append(f"{axis}={label}")
        for labels in groups.values():
            if labels[1:]:
                yield f"{' and '.join(labels)} are the same graph once all overrides apply."
