"""The block that changes the sample rate."""

from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..sound.resampling import resampled
from ..streams import Audio


class Resample(Block):
    """Change the sample rate of sound, with the library soxr and without delay.

    Sound that was marked as missing is still marked at the new rate.
    """

    rate: int = Field(ge=4000, le=192000, description="The new number of samples a second.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return {"rate": self.rate}

    def process(self, audio: Audio) -> Audio:
        return resampled(audio, self.rate)
