"""The description of one utterance that a stream gives to the report."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class View:
    """What the report draws, prints and plays of one utterance. Every part may be left out."""

    period: float = 1.0
    """The seconds from one row to the next."""
    sound: np.ndarray | None = None
    """The samples, (rows,), which are drawn as a waveform, played, and saved as WAV."""
    values: np.ndarray | None = None
    """The values, (rows, columns), which are drawn as an image. NaN marks an unknown value."""
    values_title: str = "values"
    weights: np.ndarray | None = None
    """The weights of the values, (rows, columns), between 0 and 1."""
    weights_title: str = "weights"
    lost: np.ndarray | None = None
    """A flag for each thing that did not arrive, (rows,) or (rows, columns)."""
    lost_title: str = "what was lost"
    text: str | None = None
    """The text that is printed, and saved as a text file."""
    alignment: np.ndarray | None = None
    """Each word said beside the word heard, (pairs, 2). An empty word stands for none."""
