"""What a run found."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from ..storage.edges import NodeTrace, activity
from ..storage.probes import Probe
from ..storage.progress import progress_of
from ..storage.record import Record
from ..storage.store import Store
from .analysis import Row, axes_of, rows_of
from .findings import Lead, Span, findings_of
from .reuse import ReuseSummary


@dataclass(frozen=True, repr=False)
class Results:
    """Iterating gives one dict per figure, with the columns of the CSV."""

    record: Record
    axes: dict[str, list[str]]
    rows: list[Row]
    findings: list[Span | Lead]
    notes: list[str]
    traces: list[tuple[dict[str, str], list[NodeTrace]]]
    """For each point, its labels and its nodes."""
    probes: list[Probe]
    reuse: ReuseSummary | None = None
    """What the run took from earlier ones. A stored run that is read back has none."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # A table that is saved without its notes still says that its speech was synthetic.
        mark = "corpus" not in self.axes and self.record.speech != "recorded"
        by_speaker = any(row.interval_unit == "speaker" for row in self.rows)
        for row in self.rows:
            corpus = {"corpus": row.speech} if mark else {}
            figure: dict[str, Any] = {
                "value": row.value,
                "low": row.low,
                "high": row.high,
                "n": row.n,
            }
            figure |= {"interval_unit": row.interval_unit} if by_speaker else {}
            verdict = {"significant": row.significant} if self.record.analysis.baseline else {}
            yield corpus | row.labels | {"metric": row.metric, "unit": row.unit} | figure | verdict

    def __len__(self) -> int:
        return len(self.rows)


R = TypeVar("R", bound=Results)


def gather(record: Record, store: Store, probes: list[Probe], kind: type[R]) -> R:
    """Compute the results of the whole passes that the store holds."""
    points, of_step = progress_of(record, store), cache(partial(activity, store))
    traces = [
        (
            s.point.labels,
            [NodeTrace.of(k, node, of_step(node.step)) for k, node in s.point.nodes.items()],
        )
        for s in points
        if s.passes
    ]
    notes = list(record.notes)
    if short := sum(not progress.finished for progress in points):
        notes.append(
            f"Unfinished: {short} of {len(points)} points had not met their stop rule. "
            "Only whole passes are counted."
        )
    rows = list(rows_of(record, points))
    notes += _unscored_notes(rows)
    return kind(
        record, axes_of(record), rows, findings_of(record, points, rows), notes, traces, probes
    )


def _unscored_notes(rows: list[Row]) -> list[str]:
    """A metric that leaves utterances out gives their share as its further figure `unscored`."""
    shares: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        node, _, field = row.metric.partition(".")
        if field == "unscored" and row.value is not None:
            shares[node].append(100 * row.value)
    return [
        f"{node}: {'' if min(found) == max(found) else 'up to '}{max(found):.3g} % of the "
        f"utterances could not be scored, and are left out. See {node}.unscored in CSV or JSON."
        for node, found in shares.items()
        if any(found)
    ]
