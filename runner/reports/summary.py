"""The sentences with which the results open: what was measured, and what was found."""

import math
from collections import defaultdict

from fadeline.graphs.labels import describe

from ..statistics.analysis import Row
from ..statistics.findings import Lead, Span
from ..statistics.results import Results
from ..storage.record import NodeRecord, Record, SourceRecord
from .wording import Names, counted, in_a_row, interval_units, number

PAIRED = (
    "Differences are paired: the variants meet the same input and, on the same channel, the same "
    "noise. So two intervals that overlap prove nothing. Judge by the interval of the difference."
)
MOST_TEST_SETS, MOST_LABELS = 8, 4


def measured_on(record: Record) -> list[str]:
    """Return a sentence for each test set, with its name and size."""
    nodes = {point.source: next(iter(point.nodes.values())) for point in record.points}
    sentences = list(dict.fromkeys(_test_set(record.sources[k], n) for k, n in nodes.items()))
    if (more := len(sentences) - MOST_TEST_SETS) > 0:
        sentences[MOST_TEST_SETS:] = [f"Also measured on {counted(more, 'other test set')}."]
    return sentences


def _test_set(source: SourceRecord, node: NodeRecord) -> str:
    name = source.name or f"what the block {node.block} gives ({describe(node.parameters)})"
    size = counted(len(source.ids), source.item_name)
    if source.words is not None:
        size = f"{counted(source.words, 'word')} in {size}"
    if speakers := len(set(source.columns.get("speaker", [])) - {""}):
        size += f" by {counted(speakers, 'synthetic voice' if source.synthetic else 'speaker')}"
        if (heard := source.heard_speakers) is not None:
            share = {speakers: "all", 0: "none"}.get(heard, str(heard))
            size += f", {share} of them in the training split"
    return f"Measured on {name}: {size}."


def findings(results: Results) -> list[str]:
    """Return each finding in words."""
    record = results.record
    return [_lead(f, record) if isinstance(f, Lead) else _span(f, record) for f in results.findings]


def _amount(row: Row) -> str:
    return f"{number(row.value, row.unit)} {row.unit}".strip()


def _span(span: Span, record: Record) -> str:
    name, (low, high) = Names(record).of(span.lowest.metric), (span.lowest, span.highest)
    if low is high:
        return f"{name}: {_amount(low)}{_interval(low, record)}."
    if low.value == high.value:
        return f"{name}: {_amount(low)} at each point."
    swept = [axis for axis, labels in record.axes.items() if labels[1:]]
    start, end = (describe({axis: row.labels[axis] for axis in swept}) for row in (low, high))
    return f"{name}: from {_amount(low)} at {start} to {_amount(high)} at {end}."


def _interval(row: Row, record: Record) -> str:
    if row.low is None or row.high is None:
        return ""
    bounds = f"{number(row.low, row.unit)} to {number(row.high, row.unit)}"
    return f" (95 % interval over {interval_units([row], record)}: {bounds})"


def _lead(lead: Lead, record: Record) -> str:
    names, gap = Names(record), lead.gap
    first, second = (
        names.with_label(lead.between, row.labels[lead.between])
        for row in (lead.leader, lead.runner_up)
    )
    opening = f"{names.of(lead.leader.metric)}{_scope(lead, record)}"
    if lead.leader.value == lead.runner_up.value:
        return f"{opening}: {first} and {second} are level in the lead, at {_amount(lead.leader)}."
    size = f"{number(gap.value, gap.unit)} {'points' if gap.unit == '%' else gap.unit}".strip()
    verdict = "significant" if gap.low is not None and gap.low > 0 else "not significant"
    subject = "The lead" if lead.has_equal_passes else "Over the passes that both ran, the lead"
    text = (
        f"{opening}: {first} leads with {_amount(lead.leader)}, against {_amount(lead.runner_up)} "
        f"for {second}. {subject} of {size} is {verdict}{_interval(gap, record)}."
    )
    if lead.others_ahead:
        points = math.prod(map(len, lead.pooled.values()))
        ahead = list(lead.others_ahead.items())
        others = [
            f"{names.with_label(lead.between, label)} at {counted(n, 'point')}"
            for label, n in ahead[:MOST_LABELS]
        ]
        others += ["others at the rest"] if ahead[MOST_LABELS:] else []
        count = sum(lead.others_ahead.values())
        text += (
            f" At {count} of the {points} points, another has the best value: {in_a_row(others)}."
        )
    return text


def _scope(lead: Lead, record: Record) -> str:
    """Say at which labels of the other axes the comparison was made."""
    parts = defaultdict(list)
    for axis, labels in lead.pooled.items():
        if len(labels) == 1:
            parts["at"].append(f"{axis}={labels[0]}")
        elif labels == record.axes[axis]:
            parts["pooled over"].append(f"the {len(labels)} values of {axis}")
        else:
            parts["pooled over"].append(f"{axis}={', '.join(labels)}")
    scope = "".join(f", {how} {in_a_row(what)}" for how, what in parts.items())
    if lead.compared != record.axes[lead.between]:
        scope += f", among {in_a_row(lead.compared)}"
    return scope
