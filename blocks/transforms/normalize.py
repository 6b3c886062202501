"""Mean normalization of each utterance's features."""

from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..mathematics.normalization import SPECTRAL_SHARE, without_mean
from ..streams import Features


class Normalize(Block):
    """Subtract each utterance's mean, taken over the frames that arrived.

    For PLP and MFCC, frames count by their loudness, so pauses hardly move the mean. All of the
    mean is taken from c0, the level, and the share `spectral` from the other cepstra, because
    the mean spectrum of a few words says as much about the words as about the microphone.
    Features of any other kind lose their plain mean.

    This extends the cepstral mean subtraction of Furui, "Cepstral analysis technique for automatic
    speaker verification".
    """

    spectral: float = Field(
        SPECTRAL_SHARE,
        ge=0,
        le=1,
        description="The share of the mean that is taken from c1 ... cN.",
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        layout = dict(inputs["features"])
        # Without their mean, LSFs are no frequencies, and describe no spectrum.
        if layout.get("kind", "").endswith("lsf"):
            layout["kind"] += " without its mean"
        return layout

    def process(self, features: Features) -> Features:
        kind = self.layout({"features": features.layout()})["kind"]
        return without_mean(features, self.spectral).replace(kind=kind)
