"""The sounds that the report plays, and what each of them is."""

from typing import NamedTuple

from fadeline.graphs.labels import describe

from ..storage.probes import Probe
from ..storage.record import NodeRecord, Record


class Clip(NamedTuple):
    """One sound, with its part in the chain and the place where it was taken."""

    part: str
    place: str
    probe: Probe


def clips(probes: list[Probe], record: Record) -> list[Clip]:
    """List the source's sound and then each point's, if any block makes sound of its own."""
    audio = [probe for probe in probes if probe.view.sound is not None]
    if len(audio) < 2:
        return []
    found = []
    for point in record.points:
        for probe in (probe for probe in audio if probe.labels == point.labels):
            part = _part(probe.edge.partition(".")[0], point.nodes)
            where = describe(probe.labels) if part != "Original" else ""
            found.append(Clip(part, ", at ".join(filter(None, [probe.edge, where])), probe))
    return sorted(found, key=lambda clip: clip.part != "Original")


def _part(name: str, nodes: dict[str, NodeRecord]) -> str:
    if not nodes[name].inputs:
        return "Original"
    if nodes[name].role == "channel":
        return "Damaged"
    behind_a_channel: set[str] = set()
    for other, node in nodes.items():
        sources = {edge.partition(".")[0] for edge in node.inputs.values()}
        if node.role == "channel" or sources & behind_a_channel:
            behind_a_channel.add(other)
    return "Decoded" if name in behind_a_channel else "Processed, with no channel"
