"""The report: one HTML file that needs nothing beside it."""

import base64
import hashlib
import shlex
from dataclasses import dataclass
from pathlib import Path

import jinja2

from fadeline.graphs.labels import describe, one_point

from ..statistics.results import Results
from ..storage.probes import Probe
from ..storage.record import Record
from ..terminal import printable
from . import summary, wording
from .clips import clips
from .diagram import chosen_nodes, node_time
from .drawing import Picture
from .formats import as_csv
from .tables import grids

SCRIPT = """
addEventListener("play", (event) => {
  for (const clip of document.querySelectorAll("audio")) if (clip !== event.target) clip.pause();
}, true);
"""
"""The only script that the page allows. It stops one clip when another starts."""


@dataclass(frozen=True)
class Pictures:
    """The report's figures."""

    curves: list[Picture]
    diagram: Picture | None
    utterance: Picture | None

    def all(self) -> list[Picture]:
        """Return those that exist."""
        return [*self.curves, *filter(None, [self.diagram, self.utterance])]


def page(results: Results, pictures: Pictures, probes: list[Probe]) -> str:
    """Render the page. Every value is escaped, and pictures are images, where no script runs."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if hasattr(value, "__html__") else printable(value),
    )
    environment.globals.update(
        describe=describe, embed=_embed, node_time=node_time, summary=summary, wording=wording
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    record = results.record
    return template.render(
        results=results,
        record=record,
        names=wording.Names(record),
        pictures=pictures,
        grids=list(grids(results)),
        csv=as_csv(results).encode(),
        nodes=chosen_nodes(results),
        probes=[probe for probe in probes if probe.labels == probes[0].labels],
        clips=clips(probes, record),
        command=_command(record, probes),
        script=SCRIPT,
        script_digest=base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode(),
    )


def _embed(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _command(record: Record, probes: list[Probe]) -> str:
    analysis, last = record.analysis, one_point(record.axes, {})
    point = {axis: label for axis, label in record.chosen.items() if label != last[axis]}
    options = [("--set", f"{name}={value}") for name, value in record.settings.items()]
    options += [("--seed", str(record.seed)), ("--baseline", describe(analysis.baseline))]
    options += [("--by", analysis.by or ""), *(("--pool", axis) for axis in analysis.pool)]
    drawn = next((probe.utterance for probe in probes if probe.labels == record.chosen), "")
    options += [("--point", describe(point)), ("--utterance", drawn), ("--out", "repeated")]
    given = [word for option in options if option[1] for word in option]
    return shlex.join(["fadeline", "run", "graph.yaml", *given])
