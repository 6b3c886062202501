"""Log spectral distortion."""

from ..block import Metric
from ..counts import Counts, Tally
from ..layout import Layout, require_lsf
from ..mathematics.spectra import aligned, spectral_distortion
from ..streams import Features


class Lsd(Metric):
    """Measure mean log spectral distortion, and the shares of frames at 2 to 4 dB and over 4 dB.

    A frame's distortion is the root mean square difference in dB between the spectra 1 / |A|² of
    its two sets of LSFs, over the whole band: 0 to 4 kHz at a rate of 8 kHz. Every frame of the
    reference counts. A test frame that was dropped, or has weight zero, holds nothing and is scored
    as a flat spectrum. Other weights play no part.

    The mean and the two shares are the figures by which Paliwal and Atal judge a quantizer, in
    "Efficient vector quantization of LPC parameters at 24 bits/frame".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.metrics import Lsd
        >>> flat = Features.of(("a",), np.array([0, 1]), np.c_[[np.pi / 2]], 0.02, "lsf")
        >>> tilted = flat.replace(values=np.c_[[np.pi / 3]])  # A(z) = 1 - 0.5 / z
        >>> round(Lsd().process(flat, tilted).tallies[""].total.item(), 2)  # in dB
        3.18
    """

    better_when = "lower"

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_lsf(**inputs)
        return {}

    def process(self, reference: Features, test: Features) -> Counts:
        self.layout({"reference": reference.layout(), "test": test.layout()})
        db = spectral_distortion(reference.values, aligned(reference, test))
        frames = reference.lengths
        return Counts(
            Tally(reference.sums(db), frames, "dB", "mean"),
            from_2_to_4=Tally(reference.sums((db > 2) & (db <= 4)), frames, "%"),
            over_4=Tally(reference.sums(db > 4), frames, "%"),
        )
