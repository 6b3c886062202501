"""Log spectral distortion."""

import numpy as np

from ..block import Metric
from ..counts import Counts, Tally
from ..errors import BadInput
from ..frontend.lsf_spectra import flat, spectral_distortion
from ..layout import Layout, require_alike
from ..streams import Features


class Lsd(Metric):
    """Mean log spectral distortion of LSFs, with the shares of frames at 2 to 4 dB and over 4 dB.

    A frame's distortion is the root mean square difference in dB between the two spectra
    1 / |A|², over the whole band: 0 to 4 kHz at a rate of 8 kHz. Every frame of the reference
    counts. A test frame that was dropped, or has weight zero, holds nothing and is scored as a
    flat spectrum. Other weights play no part.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_alike(**inputs)
        for port, layout in inputs.items():
            if (kind := layout.get("kind", "lsf")) != "lsf":
                raise BadInput(
                    f"'{port}' must have kind lsf, but has {kind}. Take it from the 'lsf' block."
                )
        return {}

    def process(self, reference: Features, test: Features) -> Counts:
        self.layout({"reference": reference.layout(), "test": test.layout()})
        db = spectral_distortion(reference.values, _aligned(reference, test))
        frames = reference.lengths
        return Counts(
            Tally(reference.sums(db), frames, "dB", "mean"),
            from_2_to_4=Tally(reference.sums((db > 2) & (db <= 4)), frames, "%"),
            over_4=Tally(reference.sums(db > 4), frames, "%"),
        )


def _aligned(reference: Features, test: Features) -> np.ndarray:
    """The test's LSFs for each frame of the reference."""
    span = 1 + max(reference.numbers.max(initial=0), test.numbers.max(initial=0))
    sent, arrived = (s.spread(span * np.arange(len(s.ids))) + s.numbers for s in (reference, test))
    rows = np.searchsorted(sent, arrived)
    if not reference.weights.any(axis=1).all() or (np.append(sent, -1)[rows] != arrived).any():
        raise BadInput(
            "'reference' must hold every frame that was sent, but lacks some. "
            "Take it from before the channel, and from the same front end as 'test'."
        )
    held = test.weights.any(axis=1)
    values = np.tile(flat(test.width).astype(np.float32), (len(reference), 1))
    values[rows[held]] = test.values[held]
    return values
