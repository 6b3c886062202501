"""Running whole passes until every point has met its stop rule."""

import math
from collections import defaultdict
from collections.abc import Iterator

from fadeline.blocks import Channel

from .edges import activity
from .plan import Plan, Route
from .pools import Pool
from .progress import Display
from .store import Store
from .worker import Task


class Standing:
    """How far one point has come. It stops at the same pass, however many more are stored."""

    def __init__(self, route: Route, plan: Plan, store: Store) -> None:
        self.route, self.store = route, store
        self.shards = len(plan.shards[route.source])
        self.random = any(plan.steps[key].random for key in route.targets)
        self.passes = 0
        self.errors: dict[str, float] = {}
        self.limit = route.point.stop.most_passes(0) if self.random else 1

    @property
    def finished(self) -> bool:
        """Whether the stop rule is met."""
        enough = self.route.point.stop.errors or math.inf
        return self.passes >= self.limit or min(self.errors.values(), default=0) >= enough

    @property
    def expected(self) -> int:
        """The passes it will have run in the end, by its error rate so far."""
        if self.finished:
            return self.passes
        if not (enough := self.route.point.stop.errors):
            return self.limit
        needed = math.ceil(self.passes * enough / max(min(self.errors.values(), default=0), 1))
        return min(self.limit, max(needed, self.passes + 1))

    def catch_up(self) -> None:
        """Take in the whole passes that the store holds."""
        while not self.finished:
            found = {k: self.store.errors(k, self.passes, self.shards) for k in self.route.targets}
            if not all(whole for whole, _ in found.values()):
                return
            for key, (_, errors) in found.items():
                if errors is not None:
                    self.errors[key] = self.errors.get(key, 0) + errors
            self.passes += 1
            if self.passes == 1 and self.random and self.route.point.stop.frames:
                self.limit = self.route.point.stop.most_passes(self._frames_per_pass())

    def _frames_per_pass(self) -> float:
        """As they enter a channel or, where that gives none, on the busiest edge."""
        nodes = self.route.point.nodes
        channels = [node for node in nodes.values() if isinstance(node.block, Channel)]
        sent = [wire.node for node in channels for wire in node.inputs.values()]
        return self._most_frames(sent) or self._most_frames(list(nodes))

    def _most_frames(self, names: list[str]) -> float:
        found = (activity(self.store, self.route.keys[name]).outputs for name in names)
        return max((edge.get("frames", 0) for edges in found for edge in edges.values()), default=0)


def run_passes(standings: list[Standing], store: Store, pool: Pool, display: Display) -> None:
    """Work in rounds. A rule of errors at most doubles a point's passes in each."""
    with display.bar("Sweep") as show:
        while active := [standing for standing in standings if not standing.finished]:
            spans = {
                s: range(s.passes, min(s.expected, 2 * s.passes or 1))
                if s.route.point.stop.errors
                else range(s.passes, s.limit)
                for s in active
            }
            done = sum(s.passes * s.shards * len(s.route.targets) for s in standings)
            total = sum(s.expected * s.shards * len(s.route.targets) for s in standings)
            readers: dict[str, int] = defaultdict(int)
            for key in (key for standing in active for key in standing.route.targets):
                readers[key] += 1
            show(done, total)
            for outcome in pool(_tasks(spans, store)):
                store.add(outcome)
                done += sum(readers[key] for key in outcome.counts)
                show(done, total)
            for standing in active:
                standing.catch_up()


def _tasks(spans: dict[Standing, range], store: Store) -> Iterator[Task]:
    """What the store lacks of these passes, a pass at a time."""
    for pass_ in range(min(r.start for r in spans.values()), max(r.stop for r in spans.values())):
        wanted = {k: s for s, span in spans.items() if pass_ in span for k in s.route.targets}
        lacking = defaultdict(list)
        for key, standing in wanted.items():
            for shard in set(range(standing.shards)) - store.shards_done(key, pass_):
                lacking[standing.route.source, shard].append(key)
        for (source, shard), keys in sorted(lacking.items()):
            yield Task(source, shard, pass_, tuple(keys))
