"""Recorded packet loss, as a channel."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from ..contents import content_of
from ..errors import BadInput
from ..layout import Layout
from ..streams import Stream, offsets_of
from .limits import require_short_text
from .loss import Loss
from .trace_g192 import ERASURES, Marks, compact_losses, g192_losses
from .trace_text import text_losses

Format = Literal["auto", "compact", "wrapped"]
_LARGEST = 128 << 20


class Trace(Loss):
    """Lose packets as a recorded trace did.

    Each utterance starts at its own random place in the trace or, with `in_order`, where the one
    before it ended. The trace begins again when it ends. The output has the type that `erasure`
    would give.

    The file is text, or has a format of ITU-T G.192, "A common digital parallel interface for
    speech standardisation activities".
    """

    file: Path = Field(description="Text with a 0 or 1 for each packet, or an ITU-T G.192 pattern.")
    packet_ms: float = Field(gt=0, description="The time from one packet of the trace to the next.")
    format: Format = Field(
        "auto",
        description="The file's format. compact is G.192's compact form, wrapped is text with "
        "several packets on each line, and auto detects the other formats.",
    )
    lost: Literal[0, 1] | None = Field(
        None,
        description="The digit that marks a lost packet in text. By default it follows from the "
        "column's heading, or is 1.",
    )
    column: int | str | None = Field(
        None, description="The heading of the column of losses, or its number from 1."
    )
    in_order: bool = Field(
        False, description="Continue the recording from one utterance to the next, as in one call."
    )

    @cached_property
    def _losses(self) -> np.ndarray:
        return read_trace(self.file, self.format, self.lost, self.column)

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        len(self._losses)  # refuses a bad file before anything is trained
        return super().layout(inputs)

    def draw(self, packets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.draw_from(packets, rng, None)

    def draw_from(
        self, packets: np.ndarray, rng: np.random.Generator, starts: np.ndarray | None
    ) -> np.ndarray:
        if not self.in_order:
            first = rng.integers(len(self._losses), size=len(packets))
        elif starts is None:
            first = np.zeros(len(packets), np.int64)
        else:
            first = np.rint(1000 * starts / self.packet_ms).astype(np.int64)
        return looped(self._losses, first, packets)


def looped(pattern: np.ndarray, firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return so many of a pattern's values from each first place on. It repeats when it ends."""
    parts = Stream(ids=("",) * len(counts), offsets=offsets_of(counts))
    return pattern[(parts.spread(firsts) + parts.position) % len(pattern)]


def read_trace(
    path: Path,
    format: Format = "auto",
    lost: int | None = None,
    column: int | str | None = None,
    marks: Marks = ERASURES,
) -> np.ndarray:
    """Read a trace file, and return true for each lost packet."""
    data = content_of(path, _LARGEST)
    if format == "wrapped" and column is not None:
        raise BadInput(f"{path}: a wrapped trace has no columns. Leave out format or column.")
    losses = (
        compact_losses(path, data, marks)
        if format == "compact" and data
        else g192_losses(path, data, marks)
    )
    if losses is None:
        require_short_text(path, data, "G.192 pattern")
        text = data.decode("utf-8-sig", errors="replace")
        return text_losses(path, text, lost, column, wrapped=format == "wrapped")
    if lost == 0 or column is not None or format == "wrapped":
        raise BadInput(
            f"{path}: is G.192, which has no columns or lines and says itself what is lost. "
            "Leave out lost, column and format: wrapped."
        )
    return losses
