import pytest

from fadeline.blocks import BadInput
from fadeline.graphs import Stop, Wire, load


def blocks(graph, node):
    return [point.nodes[node].block for point in graph.points]


def test_axes_multiply_in_order(desk):
    graph = load(desk.graph("sweep: {loss: [0, .5], back.gain: [1, 1e-3]}"))
    assert [str(point) for point in graph.points] == [
        "loss=0, back.gain=1",
        "loss=0, back.gain=1e-3",
        "loss=.5, back.gain=1",
        "loss=.5, back.gain=1e-3",
    ]
    assert [block.p for block in blocks(graph, "channel")] == [0, 0, 0.5, 0.5]
    assert [block.gain for block in blocks(graph, "back")] == [1, 0.001, 1, 0.001]


def test_scalars_mean_what_their_parameter_declares(desk):
    graph = load(
        desk.graph("sweep: {back.label: [off, no, 1e5, 010, null]}"), {"back.count": "1e3"}
    )
    assert [block.label for block in blocks(graph, "back")] == ["off", "no", "1e5", "010", "null"]
    (block,) = blocks(load(desk.graph(), {"back.count": "010", "back.flag": "off"}), "back")
    assert (block.count, block.flag) == (10, False)
    assert blocks(graph, "back")[0].count == 1000


def test_replaced_node_has_fresh_parameters_and_keeps_its_wiring(desk):
    (point,) = load(desk.graph(), {"back": "{block: toys.py:Tap, gain: 2}"}).points
    assert (point.nodes["back"].block.label, point.nodes["back"].block.gain) == ("tap", 2)
    assert point.nodes["back"].inputs == {"features": Wire("channel", "")}


def test_whole_nodes_then_parameters_then_set(desk):
    path = desk.graph("""
        sweep:
          case:
            a: {back.gain: 3, back.count: 3, back: {block: toys.py:Tap, gain: 2, label: x}}
    """)
    (block,) = blocks(load(path, {"back.count": 4}), "back")
    assert (block.label, block.gain, block.count) == ("x", 3, 4)


def test_a_case_adds_nodes_and_unused_ones_do_not_run(desk):
    path = desk.graph("""
        sweep:
          case:
            plain: {}
            fixed: {fix: {block: repeat, in: channel}, lost.in: fix}
    """)
    plain, fixed = load(path).points
    assert list(plain.nodes) == ["ramp", "front", "channel", "back", "lost"]
    assert list(fixed.nodes) == ["ramp", "front", "channel", "fix", "lost"]


def test_set_pins_narrows_and_makes_axes(desk):
    path = desk.graph("sweep: {loss: [0, 0.5], case: {a: {}, b: {}, c: {}}}")
    graph = load(path, {"loss": "0.3", "case": "c,a", "back.gain": "1,2", "back.count": "5"})
    assert graph.axes == {"loss": ["0.3"], "case": ["c", "a"], "back.gain": ["1", "2"]}
    assert load(path, {"loss": [0.1, 0.2]}).axes["loss"] == ["0.1", "0.2"]


def test_a_parameter_applies_where_the_block_has_it(desk):
    path = desk.graph("sweep: {case: {tap: {}, drop: {back: {block: drop}}}}")
    assert blocks(load(path, {"back.gain": 2}), "back")[0].gain == 2
    with pytest.raises(BadInput, match=r"'back\.gain' matches nothing"):
        load(path, {"back.gain": 2, "case": "drop"})


def test_stop_is_overridden_like_a_node(desk):
    path = desk.graph("stop: {passes: 4}")
    assert load(path, {"stop": "{frames: 1e8}"}).points[0].stop == Stop(frames=10**8)
    assert load(path, {"stop.errors": "9"}).points[0].stop == Stop(passes=4, errors=9)


def test_paths_start_from_the_file_or_the_working_folder(desk, monkeypatch):
    path = desk.graph("sweep: {front.file: [toys.py]}")
    (elsewhere := desk.folder / "elsewhere").mkdir()
    (elsewhere / "data").touch()
    monkeypatch.chdir(elsewhere)
    (point,) = load(path, {"back.file": "data"}).points
    assert point.nodes["front"].block.file == desk.folder / "toys.py"
    assert point.nodes["back"].block.file == elsewhere / "data"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_anchors_merge_keys_and_windows_files(desk, encoding):
    path = desk.graph("""
        + one: &tap {block: toys.py:Tap, in: back, gain: 5, label: é}
        + two: {<<: *tap, in: one, gain: 6}
        + mean: {block: toys.py:Mean, in: two}
    """)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    (block,) = blocks(load(path), "two")
    assert (block.gain, block.label) == (6, "é")


@pytest.mark.parametrize(
    ("more", "settings"),
    [("sweep: {loss: [0,01]}", {}), ("sweep: {c: {a: {loss: 0,01}}}", {}), ("", {"loss": "0,01"})],
)
def test_a_decimal_comma_is_not_taken_for_two_values(desk, more, settings):
    with pytest.raises(BadInput, match=r"with a point: 0\.01"):
        load(desk.graph(more), settings)
