"""The sentence with which the results open agrees with the results."""

import json
import re

import pytest

from fadeline.runner import run
from fadeline.runner.reports.summary import findings

RIVALS = """\
sweep:
  front.count: [1, 2]
  case: {poor: {loss: 0.6}, good: {loss: 0.1}, fair: {loss: 0.3}}
"""


def test_the_lead_is_the_paired_difference_from_the_runner_up(desk):
    path = desk.graph(RIVALS)
    [lead] = run(path, workers=1).findings
    assert (lead.leader.labels["case"], lead.runner_up.labels["case"]) == ("good", "fair")
    [row] = [
        row
        for row in run(path, workers=1, baseline="good", pool="front.count")
        if (row["metric"], row["case"], row["front.count"]) == ("lost.difference", "fair", "(all)")
    ]
    gap = lead.gap.value, lead.gap.low, lead.gap.high
    assert gap == pytest.approx((row["value"], row["low"], row["high"]))


@pytest.mark.parametrize(("loss", "verdict"), [(0.3, "is significant"), (0.104, "not significant")])
def test_the_sentence_says_whether_the_lead_is_significant(desk, fadeline, loss, verdict):
    path = desk.graph(RIVALS.replace("0.3", str(loss)))
    printed = json.loads(fadeline("run", path, "--workers", 1, "--format", "json").stdout)
    [sentence] = printed["findings"]
    assert sentence.startswith("lost, pooled over the 2 values of front.count: good leads with")
    assert "for fair" in sentence and verdict in sentence
    assert "12 utterances by 2 speakers, all of them in the training" in printed["measured_on"][0]


def test_a_higher_accuracy_leads_and_a_mean_of_unknown_direction_has_no_leader(desk):
    more = "+ kept: {block: toys.py:Kept, in: back}\n+ mean: {block: toys.py:Mean, in: back}\n"
    results = run(desk.graph(more + RIVALS + "finding: {metrics: [kept, mean]}"), workers=1)
    kept, mean = findings(results)
    assert "good leads" in kept
    assert mean.startswith("mean: from") and "lead" not in mean


def test_the_sentence_says_where_the_leader_is_behind(desk):
    cases = "case: {steady: {channel: {block: erasure, p: 0.2}}, varying: {}}"
    [sentence] = findings(run(desk.graph(f"sweep: {{loss: [0, 0.5, 0.9], {cases}}}"), workers=1))
    assert "steady leads" in sentence
    assert sentence.endswith(
        "At 1 of the 3 points, another has the best value: varying at 1 point."
    )


def test_equals_are_level_and_a_chosen_part_is_named(desk):
    more = (
        RIVALS.replace("0.3", "0.1") + "finding: {at: {front.count: 2, case: [good, fair, poor]}}"
    )
    [sentence] = findings(run(desk.graph(more), workers=1))
    assert "at front.count=2" in sentence and "good and fair are level" in sentence


def test_a_lead_over_fewer_passes_says_so_and_a_number_has_its_axis(desk):
    more = "sweep: {loss: [0.1, 0.5]}\nstop: {errors: 200}\nfinding: {between: loss}"
    [sentence] = findings(run(desk.graph(more), workers=1))
    assert "loss=0.1 leads" in sentence and "Over the passes that both ran" in sentence


def test_an_axis_that_is_set_does_not_displace_the_graphs_own(desk):
    settings = {"case": "good,poor", "back.flag": "yes,no"}
    [lead] = run(desk.graph(RIVALS), settings, workers=1).findings
    assert lead.between == "case"


def test_different_test_sets_are_not_ranked(desk):
    more = "sweep: {corpus: {small: {ramp.utterances: 6}, large: {loss: 0.5}}}"
    [sentence] = findings(run(desk.graph(more), workers=1))
    assert sentence.startswith("lost: from")


def test_a_lead_that_the_shared_passes_reverse_says_so(desk):
    more = """\
sweep: {case: {a: {loss: 0.01}, b: {channel: {block: gilbert, loss: 0.01, burst: 8}}}}
stop: {errors: 10, passes: 30}
"""
    reversals = 0
    for seed in range(6):
        results = run(desk.graph(more), seed=seed, workers=1)
        [sentence], [lead] = findings(results), results.findings
        assert "lead of -" not in sentence and "lead of 0 " not in sentence
        assert ("order is reversed" in sentence) == (lead.gap.value < 0)
        reversals += lead.gap.value < 0
    assert reversals


@pytest.mark.parametrize(
    ("at", "opening"),
    [
        ("{loss: 0}", "lost, at loss=0: 0 at each point"),
        ("{loss: 0, front.count: 2}", "lost, at loss=0 and front.count=2: 0 (95 %"),
        ("{loss: [0, 0.2]}", "lost, at loss=0, 0.2: from 0 at"),
    ],
)
def test_a_span_names_the_points_that_it_covers(desk, at, opening):
    more = f"sweep: {{loss: [0, 0.2, 0.5], front.count: [1, 2]}}\nfinding: {{at: {at}}}"
    [sentence] = findings(run(desk.graph(more), workers=1))
    assert sentence.startswith(opening)


def test_other_labels_are_not_pooled_in_place_of_the_one_that_the_finding_asks_for(desk):
    path = desk.graph(RIVALS + "finding: {at: {front.count: 2}}")
    [several], [one] = (findings(run(path, {"front.count": c}, workers=1)) for c in ("1,3", "3"))
    assert several.startswith("lost: from")
    assert one.startswith("lost, at front.count=3: good leads")


def test_all_equals_are_named(desk):
    more = "sweep: {case: {a: {}, b: {back.gain: 2}, c: {back.gain: 3}, d: {loss: 0.9}}}"
    [sentence] = findings(run(desk.graph(more), workers=1))
    assert "a, b and c are level" in sentence


def test_values_that_differ_are_not_rounded_to_the_same_text(desk):
    more = "+ cost: {block: toys.py:Cost, in: back}\nfinding: {metrics: cost}\n"
    more += "sweep: {case: {a: {back.gain: 1000}, b: {back.gain: 1000.001}}}"
    [sentence] = findings(run(desk.graph(more), workers=1))
    leader, runner_up = re.search(r"with ([\d.]+).*against ([\d.]+)", sentence).groups()
    assert float(leader) < float(runner_up)
