"""Stop rules, baselines, pooling and splitting."""

import csv
import io

import pandas
import pytest

from fadeline.blocks import BadInput
from fadeline.runner import run

FRAMES = 600
CASES = "sweep: {loss: [0.1, 0.3], case: {a: {}, b: {back.gain: 2}, c: {channel.packet: 50}}}"


def frame(path, settings=None, **options):
    return pandas.DataFrame(run(path, settings, workers=1, **options))


def test_a_point_stops_at_the_first_pass_with_enough_errors(desk):
    path = desk.graph("sweep: {loss: [0, 0.02, 0.5]}\nstop: {errors: 100, passes: 30}")
    found = frame(path)
    never, slow, fast = found.n // FRAMES
    assert (never, fast) == (30, 1)
    before = frame(path, {"loss": 0.02, "stop": {"passes": slow - 1}})
    assert before.value[0] * before.n[0] < 100 <= round(found.value[1] * found.n[1])
    assert found.equals(pandas.DataFrame(run(path, workers=2)))


def test_a_rule_of_frames_rounds_up_to_whole_passes(desk):
    assert frame(desk.graph("stop: {frames: 1.3e3}")).n[0] == 3 * FRAMES


def test_differences_are_paired_and_judged(desk, fadeline):
    path = desk.graph(CASES)
    found = frame(path, baseline="loss=0.1,a").set_index(["metric", "loss", "case"])
    plain, paired = found.loc["lost"], found.loc["lost.difference"]
    assert paired.value.tolist() == pytest.approx((plain.value - plain.value.iloc[0])[1:].tolist())
    assert paired.significant.tolist()[:4] == [False, False, True, True]
    table = fadeline("run", path, "--workers", 1, "--baseline", "a").stdout
    assert "minus that of case=a" in table
    assert "+0 n.s." in table
    text = fadeline("run", path, "--workers", 1, "--baseline", "a", "--format", "csv").stdout
    assert {row["significant"] for row in csv.DictReader(io.StringIO(text))} == {"", "no"}


def test_a_difference_uses_the_passes_that_both_points_ran(desk):
    more = "sweep: {case: {a: {stop.passes: 1}, b: {stop.passes: 5, back.gain: 2}}}"
    difference = frame(desk.graph(more), baseline="a").iloc[-1]
    assert (difference.value, difference.n) == (0, FRAMES)


def test_unlike_metrics_are_not_pooled(desk):
    path = desk.graph('sweep: {case: {a: {}, b: {lost: {block: "toys.py:Mean"}}}}')
    assert frame(path, pool="case").case.tolist() == ["a", "b"]


def test_a_split_adds_up_to_the_whole(desk):
    found = frame(desk.graph("+ mean: {block: toys.py:Mean, in: ramp}"), by="speaker")
    assert found.speaker.tolist() == ["a", "a", "b", "b", "(all)", "(all)"]
    assert found[found.metric == "mean"].value.tolist() == [6, 7, 6.5]
    a, b, both = found[found.metric == "lost"].value
    assert (a + b) / 2 == pytest.approx(both)


def test_pooled_points_weigh_the_same_however_long_they_ran(desk):
    found = frame(desk.graph("sweep: {loss: [0.02, 0.5]}\nstop: {errors: 100}"), pool="loss")
    assert found.n[0] > found.n[1]
    assert found.value[2] == pytest.approx(found.value[:2].mean())


def test_pooling_the_same_utterances_again_does_not_narrow_the_interval(desk):
    path = desk.graph("sweep: {ramp.period: [0.01, 0.02, 0.03]}")
    found = frame(path, {"channel.packet": 10}, pool="ramp.period")
    assert (found.low[3], found.high[3]) == pytest.approx((found.low[0], found.high[0]), rel=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "case=d"}, "no label 'd'"),
        ({"baseline": "d"}, "not the label of one axis"),
        ({"by": "speakr"}, "Did you mean 'speaker'"),
        ({"pool": "los"}, "Did you mean 'loss'"),
        ({"pool": "case", "baseline": "a"}, "cannot be pooled"),
        ({"probe": "chanel"}, "Did you mean 'channel'"),
        ({"probe": "all", "utterances": "nobody"}, "no test utterance 'nobody'"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(desk, options, message):
    with pytest.raises(BadInput, match=message):
        run(desk.graph(CASES), workers=1, **options)
    assert not desk.log()


def test_probes_hold_what_was_counted(desk):
    names = [str(u) for u in range(12)]
    results = run(desk.graph(), workers=1, probe="channel", utterances=names)
    assert [probe.utterance for probe in results.probes] == names
    assert sum(p.arrays["missing"].sum() for p in results.probes) / FRAMES == results.rows[0].value
    assert results.probes[4].arrays["values"].max() == 5
    assert "95 % intervals" in repr(results)
