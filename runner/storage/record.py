"""A run as plain data: all that is needed to read its counts and to repeat it.

Stored runs hold these fields as JSON, so a change to them is a change of the store's format.
"""

import json
import platform
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel

from fadeline.blocks import Catalog, Channel, Metric
from fadeline.graphs import Graph, Node, Published, Stop
from fadeline.graphs.presentation import Presentation
from fadeline.plugins import name_of

from ..planning.facts import Facts
from ..planning.libraries import Libraries
from ..planning.notes import alike_notes, source_notes
from ..planning.plan import Plan, PlannedPoint
from ..planning.steps import upstream

Speech = Literal["recorded", "synthetic", "mixed"]
Role = Literal["metric", "channel", "other"]
_ROLES: dict[type, Role] = {Metric: "metric", Channel: "channel"}


@dataclass(frozen=True)
class NodeRecord:
    """One node at one point, with every parameter filled in."""

    step: str
    """The key that its counts are stored under."""
    block: str
    role: Role
    parameters: dict[str, Any]
    inputs: dict[str, str]
    types: dict[str, str]
    measured: bool = True
    """False if it only feeds a learner in training."""
    better_when: Literal["lower", "higher"] | None = None
    """For a metric that says so, which way it improves."""


@dataclass(frozen=True)
class PointRecord:
    """One point, with its nodes in running order."""

    labels: dict[str, str]
    nodes: dict[str, NodeRecord]
    stop: Stop
    source: str
    random: bool
    """Its passes differ from each other."""
    fresh: bool
    """The source draws its own data, so every pass has new utterances."""

    @property
    def metrics(self) -> dict[str, str]:
        """The step of each metric."""
        return {name: node.step for name, node in self.nodes.items() if node.role == "metric"}


@dataclass(frozen=True)
class SourceRecord:
    """A test set."""

    digest: str
    synthetic: bool
    shards: int
    ids: list[str]
    columns: dict[str, list[str]]
    mixed: bool = False
    """Only one of its training and its test speech is synthetic."""
    unheard_speakers: bool = False
    """It has speakers whom training has not heard, and who so stand for all other people."""
    # Format 1 has none of the following.
    name: str = ""
    words: int | None = None
    item_name: str = "utterance"
    heard_speakers: int | None = None
    """The number of its speakers who are also in the training split."""


def speech_of(sources: Iterable[SourceRecord]) -> Speech:
    """Tell whether these sources are recorded, synthetic, or some of each."""
    kinds: set[Speech] = {
        "mixed" if each.mixed else "synthetic" if each.synthetic else "recorded" for each in sources
    }
    return kinds.pop() if len(kinds) == 1 else "mixed"


@dataclass(frozen=True)
class Analysis:
    """How counts become figures. None of this changes what is run."""

    baseline: dict[str, str]
    by: str | None
    pool: list[str]


class Record(BaseModel):
    """One run."""

    title: str
    axes: dict[str, list[str]]
    columns: str | None
    published: list[Published]
    presentation: Presentation = Presentation()
    graph: str
    """The graph as YAML. With `settings`, it repeats the run."""
    settings: dict[str, str]
    seed: int
    started: str
    versions: dict[str, str]
    sources: dict[str, SourceRecord]
    points: list[PointRecord]
    analysis: Analysis
    chosen: dict[str, str]
    """The labels of the point that the report draws."""
    notes: list[str]
    facts: Facts = {}
    """What its counts depend on, for the next run to say what has changed. Format 1 has none."""

    @property
    def speech(self) -> Speech:
        """Whether its speech is recorded, synthetic, or some of each."""
        return speech_of(self.sources.values())

    @property
    def metrics(self) -> dict[str, NodeRecord]:
        """The metric nodes of all points, each as it is at the last point that has it."""
        return {name: point.nodes[name] for point in self.points for name in point.metrics}

    @property
    def item_name(self) -> str:
        """What the test sets consist of, such as utterances."""
        return next(iter(self.sources.values())).item_name

    @property
    def heading(self) -> str:
        """The title, which says so if the speech is synthetic."""
        marks = {"synthetic": " (synthetic speech)", "mixed": " (recorded and synthetic speech)"}
        return self.title + marks.get(self.speech, "")


def record_of(graph: Graph, plan: Plan, analysis: Analysis, chosen: dict[str, str]) -> Record:
    """Describe a run that is about to start."""
    fadeline = Libraries().version("fadeline")
    return Record(
        title=graph.title,
        axes=graph.axes,
        columns=graph.columns,
        published=graph.published,
        presentation=graph.presentation,
        graph=graph.text,
        settings=graph.settings,
        seed=plan.seed,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"python": platform.python_version(), "fadeline": fadeline, **plan.code.versions},
        sources={k: _source(k, c, len(plan.shards[k])) for k, c in plan.catalogs.items()},
        points=[_point(planned, plan) for planned in plan.points],
        analysis=analysis,
        chosen=chosen,
        notes=[*source_notes(plan), *alike_notes(plan)],
    )


def filed_under(record: Record, keys: dict[str, str]) -> list[PointRecord]:
    """Return the record's points, with the keys under which their steps' counts are stored."""
    return [
        replace(
            point,
            nodes={k: replace(n, step=keys.get(n.step, n.step)) for k, n in point.nodes.items()},
        )
        for point in record.points
    ]


def _source(key: str, catalog: Catalog, shards: int) -> SourceRecord:
    items = catalog.test
    names = dict.fromkeys(name for item in items for name in item.columns)
    columns = {name: [str(item.columns.get(name, "")) for item in items] for name in names}
    ids = [item.id for item in items]
    heard = {str(item.columns.get("speaker", "")) for item in catalog.train}
    speakers = set(columns.get("speaker", [])) - {""}
    return SourceRecord(
        digest=catalog.digest or key,
        synthetic=catalog.synthetic,
        shards=shards,
        ids=ids,
        columns=columns,
        mixed=catalog.mixed,
        unheard_speakers=bool(speakers - heard),
        name=catalog.name,
        words=catalog.words,
        item_name=catalog.item_name,
        heard_speakers=len(speakers & heard),
    )


def _point(planned: PlannedPoint, plan: Plan) -> PointRecord:
    point = planned.point
    measured = set(upstream(plan.steps, planned.targets, ()))
    nodes = {
        name: _node(point.nodes[name], plan, key, key in measured)
        for name, key in planned.keys.items()
    }
    random = any(plan.steps[key].random for key in planned.targets)
    fresh = plan.steps[next(iter(planned.keys.values()))].random
    return PointRecord(point.labels, nodes, point.stop, planned.source, random, fresh)


def _node(node: Node, plan: Plan, step: str, measured: bool) -> NodeRecord:
    block, parameters = node.block, plan.pinned(node.block).model_dump()
    if node.conditions:
        parameters["train"] = [{k: b.model_dump() for k, b in c.items()} for c in node.conditions]
    return NodeRecord(
        step,
        name_of(type(block)),
        next((role for kind, role in _ROLES.items() if isinstance(block, kind)), "other"),
        json.loads(json.dumps(parameters, default=str)),
        {port: str(wire) for port, wire in node.inputs.items()},
        {output: kind.__name__ for output, kind in node.outputs.items()},
        measured,
        block.better_when if isinstance(block, Metric) else None,
    )
