"""How close a waveform is to the original."""

import numpy as np

from ..block import Metric
from ..counts import Counts, Tally
from ..errors import BadInput
from ..streams import Audio, Stream, offsets_of

SEGMENT = 0.02  # seconds
LEAST, MOST = -10, 35  # dB


class SegmentalSnr(Metric):
    """Measure the mean signal-to-noise ratio of 20 ms segments, each limited to -10 to 35 dB.

    The measure is described in Hansen and Pellom, "An effective quality evaluation protocol for
    speech enhancement algorithms".
    """

    better_when = "higher"

    def process(self, reference: Audio, test: Audio) -> Counts:
        if reference.rate != test.rate or (reference.lengths != test.lengths).any():
            raise BadInput("'reference' and 'test' differ in rate or length. Give the same speech.")
        size = max(1, round(SEGMENT * reference.rate))
        segments = Stream(ids=reference.ids, offsets=offsets_of(reference.lengths // size))
        whole = reference.position < reference.spread(segments.lengths * size)
        signal, noise = (
            np.square(x[whole], dtype=float).reshape(-1, size).sum(axis=1)
            for x in (reference.samples, test.samples - reference.samples)
        )
        db = 10 * np.log10((signal + 1e-20) / (noise + 1e-30))
        return Counts(Tally(segments.sums(db.clip(LEAST, MOST)), segments.lengths, "dB", "mean"))
