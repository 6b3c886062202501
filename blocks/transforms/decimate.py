"""Lowering the frame rate at the sender."""

from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..streams import Features


class Decimate(Block):
    """Keep one frame in every `factor`, starting with each utterance's first."""

    factor: int = Field(
        2, ge=1, le=100, description="The factor by which the frame period is multiplied."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        layout = dict(inputs["features"])
        if "period" in layout:
            layout["period"] *= self.factor
        return layout

    def process(self, features: Features) -> Features:
        kept = features.keep(features.numbers % self.factor == 0)
        return kept.replace(numbers=kept.numbers // self.factor, period=kept.period * self.factor)
