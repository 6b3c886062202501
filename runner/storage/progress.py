"""How far each point of a run has come, by the counts that the store holds."""

import math

from .edges import activity
from .record import PointRecord, Record
from .store import Store


class PointProgress:
    """How far one point has come. It stops at the same pass, however many more are stored."""

    def __init__(self, point: PointRecord, shards: int, store: Store) -> None:
        self.point, self.shards, self.store = point, shards, store
        self.targets = list(point.metrics.values())
        self.passes = 0
        self.errors: dict[str, float] = {}
        self.limit = point.stop.most_passes(0) if point.random else 1
        self.catch_up()

    @property
    def finished(self) -> bool:
        """Whether the stop rule is met."""
        enough = self.point.stop.errors or math.inf
        return self.passes >= self.limit or min(self.errors.values(), default=0) >= enough

    @property
    def expected(self) -> int:
        """The passes it will have run in the end, by its error rate so far."""
        if self.finished:
            return self.passes
        if not (enough := self.point.stop.errors):
            return self.limit
        needed = math.ceil(self.passes * enough / max(min(self.errors.values(), default=0), 1))
        return min(self.limit, max(needed, self.passes + 1))

    def steps(self, pass_: int) -> list[str]:
        """List the steps that have rows in the store once a pass is whole."""
        return self.targets if pass_ else [n.step for n in self.point.nodes.values() if n.measured]

    def catch_up(self) -> None:
        """Take in the whole passes that the store holds."""
        while not self.finished:
            found = {}
            for key in reversed(self.steps(self.passes)):
                whole, found[key] = self.store.errors(key, self.passes, self.shards)
                if not whole:
                    return
            for key, errors in found.items():
                if errors is not None:
                    self.errors[key] = self.errors.get(key, 0) + errors
            self.passes += 1
            if self.passes == 1 and self.point.random and self.point.stop.frames:
                self.limit = self.point.stop.most_passes(self._frames_per_pass())

    def _frames_per_pass(self) -> float:
        """Count the frames that enter a channel or, if none do, those on the busiest edge."""
        nodes = self.point.nodes
        channels = [node for node in nodes.values() if node.role == "channel"]
        sent = [edge.partition(".")[0] for node in channels for edge in node.inputs.values()]
        return self._most_frames(sent) or self._most_frames(list(nodes))

    def _most_frames(self, names: list[str]) -> float:
        found = (activity(self.store, self.point.nodes[name].step).outputs for name in names)
        edges = [edge for outputs in found for edge in outputs.values()]
        rows = ("frames", "blocks", "packets")
        return max((edge.get(name, 0) for edge in edges for name in rows), default=0)


def progress_of(record: Record, store: Store) -> list[PointProgress]:
    """Return the progress of each point of a run."""
    return [PointProgress(p, record.sources[p.source].shards, store) for p in record.points]
