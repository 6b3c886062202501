"""A graph file, checked at every point of its sweep."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fadeline.blocks import BadInput, Block, Metric
from fadeline.blocks.errors import suggest
from fadeline.plugins import files

from .as_run import as_run
from .conditions import check_training, conditions_of
from .document import Place, Text, adopt, as_yaml, read, show
from .drafts import NODE_KEYS
from .faults import Faults
from .labels import describe
from .nesting import MAX_NODES
from .parameters import construct
from .presentation import Presentation
from .presentation_reading import PRESENTATION_SECTIONS, PresentationReader
from .published import Published, read_published
from .relabelling import Relabelling
from .settings import settings_at
from .shipped import locate
from .stop import Stop
from .sweep import Axis, Override, as_typed, read_sweep
from .wiring import Node, wire

SECTIONS = (
    "title",
    "vars",
    "nodes",
    "sweep",
    "stop",
    "columns",
    "published",
    *PRESENTATION_SECTIONS,
)
MAX_NODES_IN_SWEEP = 1_000_000


@dataclass(frozen=True)
class Point:
    """One combination of the axes' values."""

    labels: dict[str, str]
    nodes: dict[str, Node]
    """The nodes that some metric depends on, in running order."""
    stop: Stop

    @property
    def metrics(self) -> list[str]:
        """The names of the metric nodes, which are the point's outputs."""
        return [name for name, node in self.nodes.items() if isinstance(node.block, Metric)]

    def __str__(self) -> str:
        return describe(self.labels)


@dataclass(frozen=True)
class Graph:
    """A checked graph, with every point of its sweep."""

    title: str
    axes: dict[str, list[str]]
    columns: str | None
    """The axis that runs across the table."""
    points: list[Point]
    published: list[Published]
    presentation: Presentation
    text: str
    """The graph's YAML. With the `settings`, as `--set` takes them, it repeats the run."""
    settings: dict[str, str]


def load(graph: str | Path | Mapping[str, Any], settings: Mapping[str, Any] | None = None) -> Graph:
    """Read a file, a shipped graph or a dict, apply `--set`, and raise all faults as BadInput."""
    files.refresh()
    top, tree = read_tree(graph)
    if not isinstance(tree, dict):
        raise BadInput(f"{top.place}: a graph is a mapping with 'nodes'. See 'fadeline graphs'.")
    if "inputs" in tree or "outputs" in tree:
        raise BadInput(f"{top.place}: is a sub-graph. Name it as a node's block in another graph.")
    faults = Faults()
    keys = {name: Text.at(name, top.place) for name in SECTIONS} | {str(key): key for key in tree}
    for key in tree:
        if key not in SECTIONS:
            faults.add(key, f"a graph has no section '{key}'. {suggest(key, SECTIONS)}")
    variables, nodes, sweep = (
        faults.mapping(keys[name], tree.get(name), "{name: ...}")
        for name in ("vars", "nodes", "sweep")
    )
    if not 0 < len(nodes) <= MAX_NODES:
        faults.add(keys["nodes"], f"a graph has 1 to {MAX_NODES} 'nodes', not {len(nodes)}.")
        faults.raise_any()
    for name in (*variables, *nodes):
        if name == "stop":
            faults.add(name, "'stop' names the stop rule, not a var or a node. Rename this.")
    axes, constant = read_sweep(sweep, settings or {}, faults)
    columns = show(tree.get("columns", "")) or None
    if columns and columns not in sweep:
        faults.add(keys["columns"], f"there is no axis '{columns}'. {suggest(columns, sweep)}")
    constant.insert(0, Override(keys["stop"], tree.get("stop")))
    published = read_published(keys["published"], tree.get("published"), faults)
    relabelling = Relabelling()
    points = _points(keys["nodes"], nodes, variables, axes, constant, relabelling, faults)
    metrics = dict.fromkeys(name for point in points for name in point.metrics)
    presentation = Presentation()
    if not faults:  # A node with a fault is not known as a metric.
        written = {str(axis.name): list(axis.cases) for axis in axes}
        presentation = PresentationReader(written, metrics, [sweep], faults).read(tree)
    faults.raise_any()
    renamed = {str(axis.name): relabelling.labels(axis) for axis in axes}
    labels = {axis: list(dict.fromkeys(new.values())) for axis, new in renamed.items()}
    points = _relabelled(points, renamed)
    typed = {name: as_typed(setting) for name, setting in (settings or {}).items()}
    title = show(tree.get("title", top))
    text = as_yaml(as_run(tree, axes, constant))
    return Graph(title, labels, columns, points, published, presentation, text, typed)


def read_tree(graph: str | Path | Mapping[str, Any]) -> tuple[Text, Any]:
    """Return the name, which knows its place, and the tree of a file, a shipped graph or a dict."""
    if isinstance(graph, Mapping):
        top = Text.at("graph", Place("graph", Path.cwd()))
        return top, adopt(graph, top.place)
    path = locate(graph)
    return Text.at(path.stem, Place(str(path), path.parent, line=1)), read(path)


def _relabelled(points: list[Point], renamed: dict[str, dict[str, str]]) -> list[Point]:
    """Give the points their true labels. Those that then have the same are the same graph."""
    distinct: dict[tuple, Point] = {}
    for point in points:
        labels = {axis: renamed[axis][label] for axis, label in point.labels.items()}
        distinct.setdefault(tuple(labels.values()), replace(point, labels=labels))
    return list(distinct.values())


def _points(
    where: Text,
    nodes: dict[Text, Any],
    variables: dict[Text, Any],
    axes: list[Axis],
    constant: list[Override],
    relabelling: Relabelling,
    faults: Faults,
) -> list[Point]:
    points = []
    built: dict[tuple, Block] = {}
    matched: set[Override] = set()
    used: set[str] = set()
    targets: dict[str, set[str]] = defaultdict(set)
    axes = [axis for axis in axes if axis.cases]
    combinations = list(itertools.product(*(axis.cases for axis in axes)))
    faults.points = len(combinations)
    for combination in combinations:
        labels = {str(axis.name): label for axis, label in zip(axes, combination, strict=True)}
        faults.point = describe(labels)
        overrides = [*constant, *(o for axis in axes for o in axis.cases[labels[axis.name]])]
        settings = settings_at(nodes, variables, overrides, faults)
        drafts = settings.drafts
        if len(drafts) * len(combinations) > MAX_NODES_IN_SWEEP:
            faults.add(where, f"points times nodes may be at most {MAX_NODES_IN_SWEEP:,}.")
            faults.raise_any()
        running, dag = wire(drafts, built, faults)
        if not dag:
            faults.add(where, "no node is a metric, so nothing would run. Add one.")
        for name, node in running.items():
            node.conditions = conditions_of(drafts[name], drafts, dag, faults)
        check_training(running, drafts, dag, faults)
        for name in dag:
            matched.update(drafts[name].overrides)
            used.update(*drafts[name].vars.values())
            targets[name].update(getattr(drafts[name].block, "model_fields", ()))
        matched.update(settings.rules)
        used.update(settings.stop_vars)
        stop = construct(Stop, settings.stop, settings.rules[0].target, faults) or Stop()
        points.append(Point(labels, running, stop))
        for axis in axes:
            case = axis.cases[labels[axis.name]]
            own = [override for override in overrides if not override.late or override in case]
            before = settings
            if len(own) < len(overrides):
                before = settings_at(nodes, variables, own, Faults())
            if before is not settings or len(axis.cases) == 1:
                relabelling.compare(axis, labels[axis.name], before, settings)
    faults.point = ""
    pinned = {axis.name for axis in axes if len(axis.cases) == 1}
    for override in [*constant, *(o for a in axes for case in a.cases.values() for o in case)]:
        target = override.target
        if target in variables and target not in used | pinned:
            faults.add(
                target,
                f"no running node uses the var '{target}'. "
                f"Use ${target} or, if it is an axis, give it one value.",
            )
        elif target not in variables and override not in matched:
            known = [*variables, *(axis.name for axis in axes if axis.named), *targets]
            known += [f"{name}.{key}" for name in targets for key in (*targets[name], *NODE_KEYS)]
            remedy = suggest(target, known, "Name a var, or a node that a metric depends on.")
            faults.add(target, f"'{target}' matches nothing at any point of the sweep. {remedy}")
    return points
