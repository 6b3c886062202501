"""Raising the frame rate at the receiver."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Block
from ..layout import Layout
from ..streams import Features, Stream, offsets_of

_ROUNDING = 1e-6
"""Times that differ by less than this share of a frame are the same."""


class Upsample(Block):
    """Put frames between frames, by linear interpolation of values and of weights.

    Each neighbour's value also counts by its weight, so one of weight 0 has no effect. A new
    frame is missing if both its neighbours are. An utterance's last frame is held.
    """

    factor: int = Field(
        2, ge=1, le=100, description="The factor by which the frame period is divided."
    )
    period_ms: float | None = Field(
        None, ge=1, description="The new frame period, in place of factor."
    )

    @model_validator(mode="after")
    def _is_set_once(self) -> Self:
        if self.period_ms and "factor" in self.model_fields_set:
            raise ValueError("give either factor or period_ms")
        return self

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        layout = dict(inputs["features"])
        if self.period_ms:
            layout["period"] = self.period_ms / 1000
        elif "period" in layout:
            layout["period"] /= self.factor
        return layout

    def process(self, features: Features) -> Features:
        period = self.layout({"features": features.layout()})["period"]
        factor = features.period / period if self.period_ms else self.factor
        lengths = np.ceil(features.lengths * factor - _ROUNDING).astype(np.int64)
        new = Stream(ids=features.ids, offsets=offsets_of(lengths))
        # Each new frame's time, counted in old frames.
        time = new.position / factor
        whole = (time + _ROUNDING).astype(np.int64)
        along = np.where(time - whole > _ROUNDING, time - whole, 0).astype(np.float32)[:, None]
        before = new.spread(features.offsets[:-1]) + whole
        after = np.minimum(before + (along[:, 0] > 0), new.spread(features.offsets[1:] - 1))
        dropped = features.numbers[before] - whole

        values = np.where(features.weights > 0, features.values, np.float32(0))
        pull = along * features.weights[after]
        weights = (1 - along) * features.weights[before] + pull
        share = pull / np.where(weights > 0, weights, 1)
        return features.replace(
            offsets=new.offsets,
            values=(1 - share) * values[before] + share * values[after],
            weights=weights,
            missing=features.missing[before] & features.missing[after],
            numbers=new.position + np.rint(dropped * factor).astype(np.int64),
            period=period,
        )
