"""The sentences with which the results open: what was measured, and what was found."""

import math
from collections import defaultdict

from fadeline.graphs.labels import describe

from ..statistics.analysis import Row, negated
from ..statistics.findings import Lead, Span
from ..statistics.results import Results
from ..storage.record import NodeRecord, Record, SourceRecord
from .wording import Names, counted, digits_to_tell_apart, in_a_row, interval_units, number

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
        if (heard := source.heard_speakers) is not None and speakers == 1:
            size += f", who is {'also' if heard else 'not'} in the training split"
        elif heard is not None:
            share = {speakers: "all", 0: "none"}.get(heard, str(heard))
            size += f", {share} of them in the training split"
    return f"Measured on {name}: {size}."


def findings(results: Results) -> list[str]:
    """Return each finding in words."""
    record = results.record
    return [_lead(f, record) if isinstance(f, Lead) else _span(f, record) for f in results.findings]


def _amount(row: Row, more_digits: int = 0) -> str:
    return f"{number(row.value, row.unit, '', more_digits)} {row.unit}".strip()


def _span(span: Span, record: Record) -> str:
    low, high, opening = span.lowest, span.highest, Names(record).of(span.lowest.metric)
    if chosen := [_part(a, labels) for a, labels in span.axes.items() if labels != record.axes[a]]:
        opening += f", at {in_a_row(chosen)}"
    swept = [axis for axis, labels in span.axes.items() if labels[1:]]
    start, end = (describe({axis: row.labels[axis] for axis in swept}) for row in (low, high))
    if low is high:
        place = f" at {start}" if swept else ""
        return f"{opening}: {_amount(low)}{place}{_interval(low, record)}."
    if low.value == high.value:
        return f"{opening}: {_amount(low)} at each point."
    more = digits_to_tell_apart([(low.value, high.value)], low.unit)
    return f"{opening}: from {_amount(low, more)} at {start} to {_amount(high, more)} at {end}."


def _interval(row: Row, record: Record, more_digits: int = 0) -> str:
    if row.low is None or row.high is None:
        return ""
    low, high = (number(end, row.unit, "", more_digits) for end in (row.low, row.high))
    return f" (95 % interval over {interval_units([row], record)}: {low} to {high})"


def _lead(lead: Lead, record: Record) -> str:
    names, leader, runner_up = Names(record), lead.leader, lead.runner_up
    opening = f"{names.of(leader.metric)}{_scope(lead, record)}"
    if lead.level[1:]:
        equals = [names.with_label(lead.between, label) for label in lead.level[:MOST_LABELS]]
        equals += [counted(len(rest), "other")] if (rest := lead.level[MOST_LABELS:]) else []
        return f"{opening}: {in_a_row(equals)} are level in the lead, at {_amount(leader)}."
    first, second = (
        names.with_label(lead.between, r.labels[lead.between]) for r in (leader, runner_up)
    )
    more = digits_to_tell_apart([(leader.value, runner_up.value)], leader.unit)
    values = f"{_amount(leader, more)}, against {_amount(runner_up, more)} for {second}"
    sentences = [f"{opening}: {first} leads with {values}.", _verdict(lead, second, record)]
    if lead.others_ahead:
        sentences.append(_exceptions(lead, names))
    return " ".join(sentences)


def _verdict(lead: Lead, runner_up: str, record: Record) -> str:
    """Give the paired difference, and say whether it is significant."""
    gap, opening = (
        lead.gap,
        "The" if lead.has_equal_passes else "Over the passes that both ran, the",
    )
    if not gap.value:
        return f"{opening} two are level{_interval(gap, record)}."
    subject = "lead"
    if gap.value < 0:
        gap, subject = negated(gap), f"order is reversed, and {runner_up}'s lead"
    more = digits_to_tell_apart([(gap.value, 0), (gap.low, 0)], gap.unit)
    size = f"{number(gap.value, gap.unit, '', more)} {'points' if gap.unit == '%' else gap.unit}"
    verdict = "significant" if gap.significant else "not significant"
    return f"{opening} {subject} of {size.strip()} is {verdict}{_interval(gap, record, more)}."


def _exceptions(lead: Lead, names: Names) -> str:
    """Say at how many of the pooled points the leader is not the best."""
    points, ahead = math.prod(map(len, lead.pooled.values())), list(lead.others_ahead.items())
    others = [
        f"{names.with_label(lead.between, label)} at {counted(n, 'point')}"
        for label, n in ahead[:MOST_LABELS]
    ]
    others += ["others at the rest"] if ahead[MOST_LABELS:] else []
    count = sum(lead.others_ahead.values())
    return f"At {count} of the {points} points, another has the best value: {in_a_row(others)}."


def _scope(lead: Lead, record: Record) -> str:
    """Say at which labels of the other axes the comparison was made."""
    parts = defaultdict(list)
    for axis, labels in lead.pooled.items():
        if len(labels) == 1:
            parts["at"].append(_part(axis, labels))
        elif labels == record.axes[axis]:
            parts["pooled over"].append(f"the {len(labels)} values of {axis}")
        else:
            parts["pooled over"].append(_part(axis, labels))
    scope = "".join(f", {how} {in_a_row(what)}" for how, what in parts.items())
    if lead.compared != record.axes[lead.between]:
        scope += f", among {in_a_row(lead.compared)}"
    return scope


def _part(axis: str, labels: list[str]) -> str:
    return f"{axis}={', '.join(labels)}"
