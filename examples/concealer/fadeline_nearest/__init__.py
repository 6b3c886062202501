"""A concealer in plain NumPy."""

import numpy as np
from pydantic import Field

from fadeline.blocks import Block, Features


class NearestFrame(Block):
    """Copy the nearest frame that arrived, earlier or later, and trust it less with distance."""

    decay: float = Field(0.9, gt=0, le=1, description="Weight kept per frame of distance.")

    def process(self, features: Features) -> Features:
        rows = np.arange(len(features))
        before, after = features.last_received(), features.next_received()
        source = np.where(abs(rows - before) <= abs(after - rows), before, after)
        return features.filled(features.values[source], weights=self.decay ** abs(rows - source))
