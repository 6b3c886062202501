"""The diagram shows no connection that does not exist, and times that are the nodes' own."""

import itertools
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fadeline.runner import run
from fadeline.runner.reports.wires import route

LATE = """
import time
from functools import cached_property

from fadeline.blocks import Block, Features, untimed


def spend(seconds):
    time.thread_time.offset += seconds


class Late(Block):
    @cached_property
    def table(self):
        spend(1e4)

    def process(self, features: Features) -> Features:
        import slow_to_import

        self.table
        with untimed():
            spend(1e4)
        spend(1e3)
        return features
"""


@st.composite
def chains(draw):
    nodes = [SimpleNamespace(node="0", inputs={})]
    for row in range(1, draw(st.integers(2, 12))):
        edge = st.builds("{}{}".format, st.integers(0, row - 1), st.sampled_from(["", ".other"]))
        inputs = dict(enumerate(draw(st.lists(edge, min_size=1, max_size=3))))
        nodes.append(SimpleNamespace(node=str(row), inputs=inputs))
    return nodes


@given(chains())
def test_the_wires_are_the_edges_and_no_two_share_a_line(nodes):
    straight, wires = route(nodes)
    drawn = [(row - 1, row) for row in straight]
    drawn += [(wire.start.row, end.row) for wire in wires for end in wire.ends]
    edges = [
        (int(edge.partition(".")[0]), row)
        for row, node in enumerate(nodes)
        for edge in set(node.inputs.values())
    ]
    assert sorted(drawn) == sorted(edges)
    stubs = [stub for wire in wires for stub in (wire.start, *wire.ends)]
    assert len(set(stubs)) == len(stubs)
    for a, b in itertools.combinations(wires, 2):
        assert a.lane != b.lane or a.ends[-1] < b.start or b.ends[-1] < a.start


def test_a_nodes_time_leaves_out_what_each_worker_does_once(desk, monkeypatch):
    real = time.thread_time

    def clock():
        return real() + clock.offset

    clock.offset = 0
    monkeypatch.setattr(time, "thread_time", clock)
    monkeypatch.syspath_prepend(desk.folder)
    Path("late.py").write_text(LATE)
    Path("slow_to_import.py").write_text("import time\ntime.thread_time.offset += 1e4\n")
    more = "+ late: {block: late.py:Late, in: ramp}\n+ mean: {block: toys.py:Mean, in: late}"
    [(_, nodes)] = run(desk.graph(more), workers=1).traces
    seconds = {node.node: node.activity.seconds for node in nodes}
    assert clock.offset > 5e4
    # The three shards each spend 1,000 s of their own.
    assert seconds.pop("late") == pytest.approx(3e3, abs=500)
    assert max(seconds.values()) < 500
