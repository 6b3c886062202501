"""Figures show the values of the results, as their descriptions ask."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from fadeline.blocks import BadInput
from fadeline.graphs import load
from fadeline.runner import report, run
from fadeline.runner.reports.charts import Mark, best_trade_offs
from fadeline.runner.statistics.analysis import Row

SWEEP = """\
+ mean: {block: toys.py:Mean, in: back}
+ kept: {block: toys.py:Kept, in: back}
+ cost: {block: toys.py:Cost, in: back}
sweep:
  loss: [0.5, 0, 0.01, 0.25]
  case: {a: {}, b: {back.gain: 2}, c: {front.gain: 3}}
labels: {loss: Share lost, mean: Level, a: Plain, kept errors: Frames gone}
"""


@pytest.fixture
def results(desk):
    return run(desk.graph(SWEEP), workers=1)


def values(results, metric, **labels):
    rows = [r for r in results if r["metric"] == metric and labels.items() <= r.items()]
    return [row["value"] for row in sorted(rows, key=lambda row: float(row["loss"]))]


def curves(plot):
    return {line.get_label(): line for line in plot.lines if line.get_label()[0] != "_"}


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_a_figure_has_the_axes_and_the_values_that_it_describes(results):
    figure = results.figure(
        x="loss", y="mean", series="case", y_scale="log", y_limits=[1, 50], size=[3.5, 2.5]
    )
    assert isinstance(figure, Figure)
    [plot] = figure.axes
    assert (plot.get_xlabel(), plot.get_ylabel()) == ("Share lost", "Level")
    assert (plot.get_yscale(), plot.get_ylim()) == ("log", (1, 50))
    assert tuple(figure.get_size_inches()) == (3.5, 2.5)
    assert legend(figure) == ["Plain", "b", "c"]
    for case, line in zip("abc", curves(plot).values(), strict=True):
        assert list(line.get_xdata()) == [0, 0.01, 0.25, 0.5]
        assert list(line.get_ydata()) == values(results, "mean", case=case)


def test_bars_are_the_intervals_and_errors_mirror_an_accuracy(results):
    [plot] = results.figure(y="kept", errors=True, y_scale="linear").axes
    rows = [r for r in results if (r["metric"], r["case"]) == ("kept", "a")]
    rows.sort(key=lambda row: float(row["loss"]))
    bars = np.array(plot.containers[0].lines[2][0].get_segments())[:, :, 1]
    assert bars == pytest.approx(np.array([[100 - r["high"], 100 - r["low"]] for r in rows]))
    assert plot.get_ylabel() == "Frames gone (%)"
    assert results.figure(y="kept").axes[0].get_ylabel() == "kept (%)"


def test_panels_and_chosen_labels(results):
    figure = results.figure(x="case", y="mean", panels="loss", at={"loss": [0.25, 0.0]})
    assert [plot.get_title() for plot in figure.axes] == ["Share lost: 0.25", "Share lost: 0"]
    [line] = curves(figure.axes[1]).values()
    assert list(line.get_ydata()) == [6.5, 13, 19.5]


def test_an_axis_that_changes_nothing_gives_no_identical_curves(results):
    [plot] = results.figures()["curves-lost"].axes
    assert len(curves(plot)) == 1


def test_a_metric_as_x_rings_the_best_trade_offs(results):
    figure = results.figure(x="cost", y="lost", series="case", y_scale="linear")
    [plot] = figure.axes
    assert list(curves(plot)["b"].get_xdata()) == [
        row["value"] for row in results if (row["metric"], row["case"]) == ("cost", "b")
    ]
    # More loss costs less, and the case `a` is the cheapest at each loss.
    front = zip(values(results, "cost", case="a"), values(results, "lost", case="a"), strict=True)
    assert sorted(map(tuple, plot.lines[-1].get_xydata())) == sorted(front)
    assert "Best trade-offs" in legend(figure)
    assert "Best trade-offs" not in legend(results.figure(x="mean", y="lost"))


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1),
    st.sampled_from([1, -1]),
    st.sampled_from([1, -1]),
)
def test_the_best_trade_offs_are_those_that_brute_force_finds(pairs, x_sign, y_sign):
    def row(value):
        return Row({}, "m", "", value, None, None, 1, "mean", "recorded", "utterance")

    def beats(a, b):
        return a != b and x_sign * (a[0] - b[0]) >= 0 and y_sign * (a[1] - b[1]) >= 0

    front = best_trade_offs([Mark(row(x), row(y)) for x, y in pairs], x_sign, y_sign)
    expected = [pair for pair in pairs if not any(beats(other, pair) for other in pairs)]
    assert sorted((mark.x.value, mark.y.value) for mark in front) == sorted(expected)


def test_twenty_curves_differ_without_their_colours(desk):
    more = f"+ mean: {{block: toys.py:Mean, in: back}}\nsweep: {{back.gain: {[*range(1, 21)]}"
    results = run(desk.graph(more + ", loss: [0, 0.5]}"), workers=1)
    lines = curves(results.figure(x="loss", y="mean", grey=True).axes[0]).values()
    assert len({(line.get_marker(), str(line._unscaled_dash_pattern)) for line in lines}) == 20
    assert all(len(set(to_rgb(line.get_color()))) == 1 for line in lines)


def test_a_log_axis_stays_near_the_values_of_each_speaker(desk):
    results = run(desk.graph("sweep: {loss: [0, 0.002, 0.5]}"), workers=1, by="speaker")
    [plot] = results.figures()["curves-lost.by"].axes
    assert plot.get_yscale() == "log"
    assert plot.get_ylim()[0] > 1e-4


@pytest.mark.parametrize("keys", [{}, {"x": "case"}, {"panels": "case"}, {"size": [3.4, 5]}])
def test_long_labels_stay_inside_the_figure(results, keys):
    long = "A label that a careful student wrote out in full, with all of its conditions"
    labels = dict.fromkeys(["loss", "mean", "case", "a", "b", "c"], long)
    figure = results.figure(y="mean", labels=labels, title=long, **keys)
    figure.draw_without_rendering()
    box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= width and box.y1 <= height


def test_a_stored_run_is_redrawn_with_no_new_work(desk, fadeline):
    run(desk.graph(SWEEP + "figures: {old: {y: lost}}"), workers=1, out="out")
    before = Path("out/results.csv").read_text()
    Path("toys.py").unlink()
    Path("new.yaml").write_text("figures:\n  mine: {x: case, y: mean, title: My title}\n")
    assert fadeline("report", "out", "--figures", "new.yaml").exit_code == 0
    assert {path.stem for path in Path("out/figures").iterdir()} == {"mine", "diagram", "utterance"}
    assert all(text in Path("out/figures/mine.svg").read_text() for text in ("My title", "Plain"))
    assert Path("out/results.csv").read_text() == before
    stored = report("out")
    assert list(stored.figures()) == ["old"]
    assert stored.figure("old", y_limits=[0.1, 1]).axes[0].get_ylim() == (0.1, 1)


def test_new_figures_in_the_graph_reuse_all_counts(desk):
    run(desk.graph(SWEEP), workers=1, out="out")
    again = run(desk.graph(SWEEP + "figures: {new: {y: mean}}"), workers=1, out="out")
    assert "144 of 144 counts" in str(again.reuse)


def test_a_figure_that_a_run_cannot_have_is_named_in_a_note(desk):
    results = run(desk.graph(SWEEP + "figures: {f: {y: mean.difference}}"), workers=1, out="out")
    assert "It needs --baseline" in results.notes[-1]
    with pytest.raises(BadInput, match="needs --baseline"):
        results.figure("f")


def test_a_title_is_left_out_where_the_run_lacks_the_labels_that_it_is_about(desk):
    path = desk.graph(SWEEP + "figures: {f: {y: mean, at: {loss: 0.5}, title: Half is lost}}")
    for loss, title in (0.5, "Half is lost"), (0.1, ""):
        assert run(path, {"loss": loss}, workers=1).figure("f").get_suptitle() == title


def test_a_title_is_left_out_where_the_run_lacks_one_of_its_labels(desk):
    path = desk.graph(SWEEP + "figures: {f: {y: mean, at: {case: [a, b]}, title: a against b}}")
    assert run(path, {"case": "a,c"}, workers=1).figure("f").get_suptitle() == ""


def test_on_a_log_scale_only_an_error_rate_of_zero_is_drawn_at_its_upper_bound(desk):
    results = run(desk.graph(SWEEP), {"loss": "0,0.5,1"}, workers=1)
    assert "No errors: upper bound" not in legend(results.figure(y="mean", y_scale="log"))
    figure = results.figure(x="cost", y="lost", series="case", y_scale="log")
    assert "No errors: upper bound" in legend(figure)
    [bound] = {row["high"] for row in results if (row["metric"], row["loss"]) == ("lost", "0")}
    assert bound in figure.axes[0].lines[-1].get_ydata()


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize("limits", [[500, None], [None, 0.001]])
def test_a_limit_beyond_all_values_does_not_turn_an_axis_round(results, scale, limits):
    keys = {"x_limits": limits, "y_limits": limits, "x_scale": scale, "y_scale": scale}
    [plot] = results.figure(x="loss", y="mean", **keys).axes
    for low, high in plot.get_xlim(), plot.get_ylim():
        assert low < high and (low == limits[0] or high == limits[1])


def test_published_figures_are_drawn_along_an_axis_that_changes_nothing_here(desk):
    table = "{source: S, corpus: C, metric: lost, axes: [case, loss], values: {c: {0.5: 0.4}}}"
    [plot] = run(desk.graph(f"{SWEEP}published: {table}"), workers=1).figure(y="lost").axes
    assert any(0.4 in list(line.get_ydata()) for line in plot.lines)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("figures: {f: {y: meen}}", "no metric 'meen'.*mean"),
        ("figures: {f: {y: mean, x: los}}", "no axis or metric 'los'"),
        ("figures: {f: {y: mean, series: cases}}", "no axis 'cases'.*case"),
        ("figures: {f: {y: mean, x: loss, series: loss}}", "only one of"),
        ("figures: {f: {y: mean, at: {case: d}}}", "no label 'd'"),
        ("figures: {f: {y: mean, yscale: log}}", "y_scale"),
        ("figures: {f: {y: mean, y_limits: [2, 1]}}", "lower number"),
        ("figures: {f: {y: mean, y_limits: [0, 1], y_scale: log}}", "no place for zero"),
        ("figures: {f: {y: mean, y_limits: [1]}}", "too few values"),
        ("figures: {f: {y: mean, size: [800, 600]}}", "40"),
        ("figures: {f: {y: mean, along: loss}}", "needs a metric as x"),
        ("figures: {y: mean}", "needs a name"),
        ("figures: {Diagram: {y: mean}}", "is taken"),
        ("finding: {between: cases}", "no axis 'cases'"),
    ],
)
def test_a_wrong_description_is_refused_before_any_work(desk, section, message):
    with pytest.raises(BadInput, match=f"(?s)graph.yaml.*{message}"):
        load(desk.graph(SWEEP + section))
