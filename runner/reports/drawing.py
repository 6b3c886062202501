"""What all figures share."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from ..storage.record import Record
from ..terminal import printable

COLUMN = 4.9
"""The inches of a figure whose text a telephone shows at its true size."""
MOST_CHARACTERS = 400

_STYLE = {
    "text.parse_math": False,  # users' labels may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "figure.titlesize": "medium",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "fadeline",
}


class Drawing(NamedTuple):
    """A figure with the name of its files, and its caption."""

    name: str
    caption: str
    figure: Figure


class Picture(NamedTuple):
    """A drawing as it is saved."""

    name: str
    caption: str
    inches: float
    svg: bytes
    pdf: bytes


@contextmanager
def style(font_size: float = 9) -> Iterator[None]:
    """Give figures the same look whatever the user's own settings, which stay as they were."""
    looks = ["default", _STYLE, {"font.size": font_size}]
    with matplotlib.style.context(looks), warnings.catch_warnings():  # type: ignore[arg-type]
        # A browser has its own fonts for such text.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def saved(drawing: Drawing) -> Picture:
    """Lay the figure out once, and save it both ways."""
    svg, pdf, figure = io.BytesIO(), io.BytesIO(), drawing.figure
    with style():
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    inches = figure.get_figwidth()
    return Picture(drawing.name, drawing.caption, inches, svg.getvalue(), pdf.getvalue())


def folded(text: object, inches: float, font_size: float = 9) -> str:
    """Break a user's text into lines that fit this width."""
    line = printable(text).replace("\n", " ")
    line = line if len(line) <= MOST_CHARACTERS else line[: MOST_CHARACTERS - 1] + "…"
    return textwrap.fill(line, max(4, int(inches / text_inches(1, font_size))))


def text_inches(characters: int, font_size: float = 9) -> float:
    """Estimate the width of so many characters of ordinary text."""
    return characters * 0.58 * font_size / 72


def lines_inches(text: str, font_size: float = 9) -> float:
    """Return the height of a text."""
    return len(text.splitlines()) * 1.25 * font_size / 72


def speech_mark(record: Record) -> str:
    """Return what every figure must say if its speech is not all recorded."""
    marks = {"synthetic": "Synthetic speech", "mixed": "Recorded and synthetic speech"}
    return marks.get(record.speech, "")
