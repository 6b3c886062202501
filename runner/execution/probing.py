"""Taking probes, with the noise of the first pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fadeline.blocks import BadInput, Metric
from fadeline.blocks.calls import Outputs
from fadeline.blocks.errors import suggest
from fadeline.graphs import Wire

from ..errors import naming_node
from ..planning.plan import Plan, PlannedPoint
from ..planning.steps import Batches
from ..storage.probes import Probe
from .evaluation import Evaluator

MOST_SOUNDS = 12


@dataclass(frozen=True)
class ProbeRequest:
    """Where to take probes."""

    planned: PlannedPoint
    edges: dict[str, Wire]
    utterances: dict[int, list[int]]
    """For each shard, the places of the utterances in it."""
    metrics: Sequence[str] = ()
    """The metric nodes whose view of the utterance is taken too."""


def request(
    plan: Plan, planned: PlannedPoint, edges: Sequence[str], utterances: Sequence[str]
) -> ProbeRequest:
    """Find edges, or `all` of them, and utterances, or else a typical one, by name."""
    nodes, metrics = planned.point.nodes, planned.point.metrics
    wires = [Wire(n, output) for n in nodes if n not in metrics for output in nodes[n].outputs]
    known = {str(wire): Wire(planned.keys[wire.node], wire.output) for wire in wires}
    for name in edges:
        if name not in (*known, "all"):
            raise BadInput(f"There is no edge '{name}' to probe. {suggest(name, [*known, 'all'])}")
    shards = plan.shards[planned.source]
    places = {item.id: (s, u) for s, shard in enumerate(shards) for u, item in enumerate(shard)}
    typical = sorted(shards[0], key=lambda item: item.size)[len(shards[0]) // 2].id
    found = defaultdict(list)
    for name in dict.fromkeys(utterances or [typical]):
        if name not in places:
            remedy = suggest(name, places, f"One of them is '{typical}'.")
            raise BadInput(f"There is no test utterance '{name}'. {remedy}")
        found[places[name][0]].append(places[name][1])
    chosen = {name: wire for name, wire in known.items() if name in edges or "all" in edges}
    return ProbeRequest(planned, chosen, found)


def report_requests(
    plan: Plan, planned: PlannedPoint, utterance: Sequence[str]
) -> list[ProbeRequest]:
    """Ask for all of one point, and for the sound that its rivals on the last axis make."""
    everything = request(plan, planned, ["all"], utterance)
    requests = [replace(everything, metrics=planned.point.metrics)]
    for rival in plan.points:
        labels = [list(each.point.labels.items())[:-1] for each in (rival, planned)]
        alike = rival.source == planned.source and labels[0] == labels[1]
        if alike and rival is not planned and len(requests) < MOST_SOUNDS:
            sounds = [
                str(Wire(node.name, output))
                for node in list(rival.point.nodes.values())[1:]
                for output, kind in node.outputs.items()
                if getattr(kind, "audible", False)
            ]
            if sounds:
                requests.append(request(plan, rival, sounds, utterance))
    return requests


class Prober:
    """Takes probes. Requests that follow each other on one shard share its streams."""

    def __init__(self, plan: Plan, evaluator: Evaluator) -> None:
        self.plan, self.evaluator = plan, evaluator
        self._shard: tuple[str, int] | None = None
        self._made: dict[str, Outputs] = {}

    def take(self, requests: Iterable[ProbeRequest]) -> list[Probe]:
        """Run the shards that hold the utterances."""
        return [probe for each in requests for probe in self._probes(each)]

    def _probes(self, each: ProbeRequest) -> Iterator[Probe]:
        plan = self.plan
        source, labels = each.planned.source, each.planned.point.labels
        targets = [wire.node for wire in each.edges.values()]
        mark = {"synthetic": np.array(True)} if plan.catalogs[source].synthetic else {}
        for shard, places in each.utterances.items():
            if self._shard != (source, shard):
                self._shard, self._made = (source, shard), {}
            batch = Batches(plan.shards[source], plan.seed, "test").at(shard)
            made = self.evaluator.evaluate(targets, self._made, batch)
            self._made |= {step.key: outputs for step, outputs in made}
            for place in places:
                for edge, wire in each.edges.items():
                    with naming_node(edge, str(each.planned.point)):
                        stream = self._made[wire.node][wire.output].utterance(place)
                        arrays, view = stream.arrays() | mark, stream.view()
                    yield Probe(labels, stream.ids[0], edge, type(stream).__name__, arrays, view)
                for name in each.metrics:
                    yield self._metric_probe(each.planned, name, place)

    def _metric_probe(self, planned: PlannedPoint, name: str, place: int) -> Probe:
        step = self.plan.steps[planned.keys[name]]
        assert isinstance(step.block, Metric)
        with naming_node(name, str(planned.point)):
            streams = {
                port: self._made[wire.node][wire.output].utterance(place)
                for port, wire in step.inputs.items()
            }
            view = step.block.utterance_view(**streams)
        utterance = next(iter(streams.values())).ids[0]
        return Probe(planned.point.labels, utterance, name, "Counts", {}, view)
