from collections import Counter
from functools import cached_property

import numpy as np
import pytest

from fadeline.blocks import Block, Features
from fadeline.runner import run
from fadeline.runner.errors import RunFailed

SHARDS, FRAMES = 3, 600


def values(path, settings=None, **options):
    return [row["value"] for row in run(path, settings, **{"workers": 1} | options)]


def test_equal_nodes_run_once_and_the_start_is_not_repeated(desk):
    path = desk.graph("sweep: {loss: [0.1, 0.2], back.gain: [1, 2]}\nstop: {passes: 5}")
    results = run(path, workers=1)
    assert Counter(desk.log()) == {"front": SHARDS, "back": 4 * 5 * SHARDS}
    assert {row["n"] for row in results} == {5 * FRAMES}


def test_variants_meet_the_same_noise_and_other_names_do_not(desk):
    path = desk.graph("""
        + twin: {block: erasure, in: front, p: $loss}
        + other: {block: toys.py:Lost, in: twin}
        sweep: {back.gain: [1, 2]}
    """)
    first, other, second, _ = values(path)
    assert first == second != other


def test_results_depend_on_the_seed_alone(desk):
    path = desk.graph("sweep: {loss: [0.1, 0.5]}\nstop: {passes: 3}")
    results = list(run(path, workers=1))
    assert list(run(path, workers=2)) == results
    assert list(run(path, {"loss": 0.5}, workers=1)) == results[1:]
    assert list(run(path, workers=1, seed=1)) != results


def test_each_pass_and_shard_draws_fresh_noise(desk):
    path = desk.graph()
    assert len({*values(path, {"stop.passes": [1, 2]}), *values(path, {"ramp.utterances": 4})}) == 3


def test_a_graph_with_nothing_random_runs_one_pass(desk):
    (row,) = run(desk.graph("stop: {errors: 5}"), {"channel": "{block: drop}"}, workers=1)
    assert (row["value"], row["n"]) == (0, FRAMES)


def test_several_outputs(desk):
    path = desk.graph("""
        + fork: {block: toys.py:Fork, in: ramp}
        + low: {block: toys.py:Mean, in: fork.low}
        + high: {block: toys.py:Mean, in: fork.high}
    """)
    assert values(path)[1:] == [6.5, 13]


def test_edges_report_what_crossed_them(desk):
    results = run(desk.graph(), workers=1)
    ((_, traces),) = results.traces
    edge = {trace.node: trace.activity.outputs for trace in traces}["channel"][""]
    assert edge["frames"] == FRAMES
    assert edge["share of frames erased"] == results.rows[0].value
    assert edge["mean burst in frames"] == pytest.approx(1 / 0.7, rel=0.1)


@pytest.mark.parametrize("workers", [1, 2])
def test_exception_names_node_and_point(desk, workers):
    path = desk.graph("sweep: {back.fault: [none, raise]}")
    with pytest.raises(
        RunFailed, match=r"'back' at back\.fault=raise .*ZeroDivisionError: on purpose"
    ):
        run(path, workers=workers)


@pytest.mark.parametrize(
    ("fault", "message"), [("write", "read-only"), ("type", "declares Features")]
)
def test_a_block_that_breaks_its_contract_fails_the_run(desk, fault, message):
    with pytest.raises(RunFailed, match=message):
        run(desk.graph(), {"back.fault": fault}, workers=1)


def test_a_dead_worker_is_reported(desk):
    with pytest.raises(RunFailed, match="worker process died"):
        run(desk.graph(), {"back.fault": "die"}, workers=2)


def test_a_dict_with_a_local_class_runs_in_workers(desk):
    def graph(offset):
        class Shift(Block):
            @cached_property
            def loaded(self):
                return offset

            def process(self, features: Features) -> Features:
                return features.replace(values=np.add(features.values, self.loaded))

        return {
            "nodes": {
                "ramp": {"block": "toys.py:Ramp", "utterances": 3},
                "shift": {"block": Shift, "in": "ramp"},
                "mean": {"block": "toys.py:Mean", "in": "shift"},
            }
        }

    assert values(graph(10), workers=2) == [12]


def test_a_long_chain(desk):
    chain = "".join(f"+ n{i + 1}: {{block: binary, in: n{i}}}\n" for i in range(1200))
    path = desk.graph(
        f"+ n0: {{block: drop, in: ramp}}\n{chain}+ m: {{block: toys.py:Mean, in: n1200}}"
    )
    assert values(path)[1] == 6.5


def test_labels_that_stand_for_the_same_graph_are_pointed_out(desk):
    path = desk.graph("sweep: {case: {a: {back.count: 0}, b: {}, c: {front.gain: 3}}}")
    assert not run(path, {"case": "a,c"}, workers=1).notes
    (note,) = run(path, workers=1, seed=np.int64(1)).notes
    assert note.startswith("case=a and case=b are the same graph")


def test_plain_repetition_needs_no_training_speech(desk):
    path = desk.graph(
        "+ again: {block: repeat, in: back}\n+ mean: {block: toys.py:Mean, in: again}"
    )
    assert values(path)[1] == 6.5
    assert Counter(desk.log())["front"] == SHARDS
