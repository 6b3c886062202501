"""Results as CSV and JSON."""

import csv
import io
import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from ..statistics.results import Results
from ..terminal import printable
from .summary import findings, measured_on


def as_csv(records: Iterable[dict[str, Any]]) -> str:
    """Write a header, and then a line for each record."""
    text, records = io.StringIO(), list(records)
    header = list(dict.fromkeys(name for record in records for name in record))
    rows: list[list] = [header, *([record.get(name) for name in header] for record in records)]
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows if row)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    if not isinstance(value, str):
        return value
    # A spreadsheet runs a cell that starts so as a formula, unless it is just a number.
    is_number = re.fullmatch(r"[-+][\d.]+([eE][-+]?\d+)?", value)
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) and not is_number
    return f"'{printable(value)}" if is_formula else printable(value)


def as_json(results: Results, traces: list) -> str:
    """Write the records with the title and notes, and the edges of the points asked for."""
    document = {
        "title": results.record.title,
        "synthetic": results.record.speech == "synthetic",
        "speech": results.record.speech,
        "measured_on": measured_on(results.record),
        "findings": findings(results),
        "notes": results.notes,
        "axes": results.axes,
        "rows": list(results),
        "edges": [{"point": labels, "nodes": list(map(asdict, nodes))} for labels, nodes in traces],
    }
    return json.dumps(document, indent=1) + "\n"
