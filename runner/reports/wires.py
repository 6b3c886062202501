"""Routing the wires of the block diagram, so that no two edges ever share a line."""

from collections import defaultdict
from typing import NamedTuple

from ..storage.edges import NodeTrace


class Stub(NamedTuple):
    """Where a wire meets the side of a box."""

    row: int
    height: float
    """The place on the side, from 0 at the top to 1 at the bottom."""


class SideWire(NamedTuple):
    """One edge that passes over nodes. It runs down a lane, and has a branch for each reader."""

    edge: str
    lane: int
    start: Stub
    ends: list[Stub]


def route(traces: list[NodeTrace]) -> tuple[list[int], list[SideWire]]:
    """Return the rows that the node just above feeds straight, and the wires at the side."""
    rows = {trace.node: row for row, trace in enumerate(traces)}
    straight: list[int] = []
    readers = defaultdict(list)
    for row, trace in enumerate(traces):
        for edge in dict.fromkeys(trace.inputs.values()):
            if rows[edge.partition(".")[0]] == row - 1 and row not in straight[-1:]:
                straight.append(row)
            else:
                readers[edge].append(row)
    spans = {edge: (rows[edge.partition(".")[0]], ends[-1]) for edge, ends in readers.items()}
    inner_first = sorted(spans, key=lambda edge: spans[edge][1] - spans[edge][0])
    # A box takes its inputs above its outputs. In this order, fewer wires cross.
    sides: dict[int, list[str]] = defaultdict(list)
    for edge in inner_first:
        for row in readers[edge]:
            sides[row].append(edge)
    for edge in reversed(inner_first):
        sides[spans[edge][0]].append(edge)

    def stub(row: int, edge: str) -> Stub:
        return Stub(row, (sides[row].index(edge) + 1) / (len(sides[row]) + 1))

    wires: list[SideWire] = []
    for edge in inner_first:
        start, end = spans[edge]
        taken = {w.lane for w in wires if w.start.row <= end and start <= w.ends[-1].row}
        lane = min(set(range(len(taken) + 1)) - taken)
        wires.append(
            SideWire(edge, lane, stub(start, edge), [stub(r, edge) for r in readers[edge]])
        )
    return straight, wires
