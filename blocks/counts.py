"""What a metric returns: sums per utterance, from which values and intervals follow."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Tally:
    """One figure, as `total` out of `n` words, frames or bits in each utterance.

    A `rate` is total / n and an `accuracy` is 1 - total / n, where total counts errors.
    A `mean` is total / n, where total sums a measurement. The unit "%" scales by 100.
    """

    total: np.ndarray
    n: np.ndarray
    unit: str = ""
    kind: Literal["rate", "accuracy", "mean"] = "rate"


class Counts:
    """A metric's main figure, reported under its node's name, and any further ones."""

    def __init__(self, main: Tally, **further: Tally) -> None:
        self.tallies = {"": main, **further}
