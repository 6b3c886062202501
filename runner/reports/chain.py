"""One utterance along the chain: what was sent, lost, rebuilt and trusted."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fadeline.graphs.labels import describe

from ..storage.probes import Probe
from ..storage.record import Record
from .drawing import COLUMN, Drawing, folded, lines_inches, speech_mark

MOST_STRIPS, MOST_COLUMNS = 20, 1000
FRAMES_OF_A_RUN = 100
"""So many frames are drawn of random bits, which have no utterance to follow."""


class _Kind(NamedTuple):
    inches: float
    key: str
    """What the caption says of such strips."""
    colours: str = ""
    span: tuple[float, float] = (0, 1)


_SOUND = _Kind(0.45, "")
_VALUES = _Kind(
    0.6,
    "Each row of values has unit variance, from blue (low) to red (high); grey is unknown.",
    "RdBu_r",
    (-2.5, 2.5),
)
_BITS = _Kind(0.45, "A bit is black if it is 1.", "Greys")
_WEIGHTS = _Kind(0.3, "Weights run from 0 (dark) to 1 (yellow).", "viridis")
_LOST = _Kind(0.16, "Red marks what is lost or wrong.", "Reds", (0, 1.2))


class _Strip(NamedTuple):
    title: str
    kind: _Kind
    rows: np.ndarray
    period: float


def chain(probes: list[Probe], record: Record) -> Drawing | None:
    """Draw a strip for each edge that has something to show, on one axis of time."""
    probes = [probe for probe in probes if probe.labels == probes[0].labels]
    if not (strips := list(_strips(probes, record))):
        return None
    left_out = len(strips) - MOST_STRIPS
    strips[MOST_STRIPS // 2 : max(len(strips) - MOST_STRIPS // 2, 0)] = []
    is_run = record.item_name == "run"
    if is_run:
        frame = strips[0].period
        strips = [
            s._replace(rows=s.rows[:FRAMES_OF_A_RUN], period=s.period / frame) for s in strips
        ]
    name = f"{record.item_name.capitalize()} {probes[0].utterance}"
    lines = filter(None, [name, describe(probes[0].labels), speech_mark(record)])
    heading = "\n".join(folded(line, COLUMN - 0.2) for line in lines)
    titles = [folded(strip.title, COLUMN - 0.3) for strip in strips]
    heights = [strip.kind.inches for strip in strips]
    text = lines_inches("\n".join([heading, *titles]))
    figure = Figure((COLUMN, 0.6 + text + sum(heights) + 0.12 * len(strips)), layout="constrained")
    figure.suptitle(heading)
    plots = figure.subplots(len(strips), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for plot, strip, title in zip(plots, strips, titles, strict=True):
        _draw(plot, strip)
        plot.set_title(title, loc="left", pad=2)
        plot.set_yticks([])
        plot.tick_params(bottom=plot is plots[-1])
    end = max(len(strip.rows) * strip.period for strip in strips)
    plots[-1].set(xlabel="Frames" if is_run else "Seconds", xlim=(0, end))
    what = "The start of one run" if is_run else f"One {record.item_name}"
    sentences = [f"{what} in the first pass.", *dict.fromkeys(s.kind.key for s in strips)]
    if left_out > 0:
        sentences.append(f"{left_out} strips in the middle are left out.")
    return Drawing("utterance", " ".join(filter(None, sentences)), figure)


def _draw(plot: Axes, strip: _Strip) -> None:
    """Draw one strip. Where rows are too many to show, each column stands for all of several."""
    end = len(strip.rows) * strip.period
    starts = np.arange(0, len(strip.rows), len(strip.rows) // MOST_COLUMNS + 1)
    if strip.kind is _SOUND:
        low, high = (f.reduceat(strip.rows, starts) for f in (np.minimum, np.maximum))
        plot.fill_between(starts * strip.period, low, high, color="#445", lw=0.3, rasterized=True)
        return
    counts = np.diff(starts, append=len(strip.rows))[:, None]
    means = np.add.reduceat(strip.rows, starts, dtype=float) / counts
    look: dict[str, Any] = {"aspect": "auto", "interpolation": "none", "origin": "lower"}
    plot.set_facecolor("#999")
    plot.imshow(means.T, strip.kind.colours, clim=strip.kind.span, extent=(0, end, 0, 1), **look)


def _strips(probes: list[Probe], record: Record) -> Iterator[_Strip]:
    """Yield what each view has to show. Losses and weights are shown where they change."""
    nodes = next((p.nodes for p in record.points if probes and p.labels == probes[0].labels), {})
    lost = weights = np.zeros(0)
    for probe in probes:
        view, node = probe.view, nodes[probe.edge.partition(".")[0]]
        name = probe.edge if probe.edge == node.block else f"{probe.edge} ({node.block})"
        if view.sound is not None and len(view.sound):
            yield _Strip(f"{name}: sound", _SOUND, view.sound, view.period)
        if view.values is not None and view.values.size:
            values = np.ma.masked_invalid(_columns(view.values).astype(float))
            title = f"{name}: {view.values_title}"
            if view.values.dtype.kind in "bu" and view.values.max() <= 1:
                yield _Strip(title, _BITS, values.data, view.period)
            elif values.count() and np.ptp(values.compressed()):
                scaled = (values - values.mean(0)) / (values.std(0) + 1e-9)
                yield _Strip(title, _VALUES, scaled.filled(np.nan), view.period)
        if view.lost is not None and view.lost.size:
            is_news = view.lost.any() and not np.array_equal(view.lost, lost)
            if is_news or node.role == "metric":
                lost, title = view.lost, f"{name}: {view.lost_title}"
                kind = _LOST._replace(inches=0.45) if lost.size > len(lost) else _LOST
                yield _Strip(title, kind, _columns(lost), view.period)
        # Weights of only 0 and 1 would repeat the losses.
        if view.weights is not None and ((view.weights != 0) & (view.weights != 1)).any():
            if not np.array_equal(view.weights, weights):
                title = f"{name}: {view.weights_title}"
                yield _Strip(title, _WEIGHTS, _columns(view.weights), view.period)
            weights = view.weights


def _columns(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(len(rows), -1)
