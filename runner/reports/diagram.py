"""The block diagram of one point, with each node's time and each edge's type and metrics."""

from itertools import accumulate
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fadeline.graphs.labels import ALL, describe

from ..statistics.results import Results
from ..storage.edges import NodeTrace
from ..storage.record import NodeRecord
from .drawing import COLUMN, Drawing, folded, lines_inches, speech_mark
from .wires import SideWire, Stub, route
from .wording import edge_metrics, milliseconds, number, output_type

MOST_NODES = 60
# All lengths are inches, and y runs down the page.
_BOX, _GAP, _LANE, _PADDING = 1.75, 0.17, 0.11, 0.05
_FILLS = {"channel": "#fde3d6", "metric": "#dff0dc", "other": "#e4edf7"}
_INK = "#334"
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "color": _INK, "shrinkA": 0, "shrinkB": 0}


def chosen_nodes(results: Results) -> list[tuple[NodeTrace, NodeRecord]]:
    """Return the nodes of the point that the report is about, if it has had a pass."""
    record = results.record
    traces = next((nodes for labels, nodes in results.traces if labels == record.chosen), [])
    point = next(point for point in record.points if point.labels == record.chosen)
    return [(trace, point.nodes[trace.node]) for trace in traces]


def node_time(trace: NodeTrace, node: NodeRecord) -> str:
    """Return a node's time in one pass. One that only feeds a learner has none."""
    return milliseconds(trace.activity.seconds) if node.measured else "training only"


def diagram(results: Results) -> Drawing | None:
    """Draw the nodes down the page, each with what it gives on its right."""
    record, all_nodes = results.record, chosen_nodes(results)
    if not (nodes := all_nodes[:MOST_NODES]):
        return None
    straight, wires = route([trace for trace, _ in nodes])
    left = 0.15 + _LANE * (max((wire.lane for wire in wires), default=-1) + 1.5)
    width = max(COLUMN, left + _BOX + 2.2)
    lines = filter(None, [describe(record.chosen), speech_mark(record)])
    heading = "\n".join(folded(line, width - 0.2) for line in lines)
    inner = _BOX - 2 * _PADDING
    names = [folded(trace.node, 0.88 * inner) for trace, _ in nodes]
    blocks = [folded(f"{t.block}, {node_time(t, node)}", inner, 8.5) for t, node in nodes]
    room = width - left - _BOX - 0.15
    edges = ["\n".join(folded(x, room, 8.5) for x in _gives(t, results)) for t, _ in nodes]
    boxes = [lines_inches(f"{a}\n{b}") + 2 * _PADDING for a, b in zip(names, blocks, strict=True)]
    rows = [
        max(box + _GAP, lines_inches(e, 8.5) + 0.08) for box, e in zip(boxes, edges, strict=True)
    ]
    tops = list(accumulate(rows, initial=lines_inches(heading) + 0.12))

    figure = Figure((width, tops[-1]))
    plot = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(tops[-1], 0))
    plot.set_axis_off()
    plot.text(0.1, 0.04, heading, va="top")
    for row, (_, node) in enumerate(nodes):
        top, fill = tops[row], _FILLS[node.role]
        plot.add_patch(Rectangle((left, top), _BOX, boxes[row], facecolor=fill, edgecolor=_INK))
        x, y = left + _PADDING, top + _PADDING
        plot.text(x, y, names[row], va="top", fontweight="bold")
        plot.text(x, y + lines_inches(names[row]), blocks[row], va="top", fontsize=8.5)
        plot.text(left + _BOX + 0.1, top + 0.02, edges[row], va="top", fontsize=8.5)
        if row in straight:
            middle, above = left + _BOX / 2, tops[row - 1] + boxes[row - 1]
            plot.annotate("", (middle, top), (middle, above), arrowprops=_ARROW)
    for wire in wires:
        _side_wire(plot, wire, left, tops, boxes)
    caption = (
        "Each box has a node, its block, and its processor time in one pass, without start-up. "
        "Beside it is what the node gave in that pass. Wires join only at a dot."
    )
    if len(all_nodes) > MOST_NODES:
        caption += f" Only the first {MOST_NODES} nodes are drawn."
    return Drawing("diagram", caption, figure)


def _side_wire(
    plot: Axes, wire: SideWire, left: float, tops: list[float], boxes: list[float]
) -> None:
    def y(stub: Stub) -> float:
        return tops[stub.row] + stub.height * boxes[stub.row]

    lane = left - _LANE * (wire.lane + 1.5)
    plot.plot([left, lane, lane], [y(wire.start), y(wire.start), y(wire.ends[-1])], _INK, lw=0.9)
    for end in wire.ends:
        plot.annotate("", (left, y(end)), (lane, y(end)), arrowprops=_ARROW | {"lw": 0.9})
    for end in wire.ends[:-1]:
        plot.plot(lane, y(end), "o", color=_INK, markersize=3.5)


def _gives(trace: NodeTrace, results: Results) -> list[str]:
    """Return each output of a node with a line for each of its metrics, or a metric's value."""
    whole = dict.fromkeys(results.axes, ALL) | results.record.chosen
    for row in results.rows:
        if (row.metric, row.labels) == (trace.node, whole):
            return [f"{number(row.value, row.unit)} {row.unit}".strip() + " over all passes"]
    lines = []
    for name, kind in trace.types.items():
        lines += [output_type(name, kind), *edge_metrics(trace.activity.outputs.get(name, {}))]
    return lines
