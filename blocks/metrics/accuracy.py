"""Word accuracy."""

from collections import Counter

import numpy as np
from rapidfuzz.distance import Levenshtein

from ..block import Metric
from ..counts import Counts, Tally
from ..streams import Words


class WordAccuracy(Metric):
    """Word accuracy: 1 - (substitutions + deletions + insertions) / words said."""

    def process(self, reference: Words, test: Words) -> Counts:
        pairs = zip(reference.sentences(), test.sentences(), strict=True)
        edits = [Counter(op.tag for op in Levenshtein.editops(*pair)) for pair in pairs]
        said = reference.lengths
        further = {
            name: Tally(np.array([edit[tag] for edit in edits]), said, "%")
            for name, tag in _EDITS.items()
        }
        errors = np.array([edit.total() for edit in edits])
        return Counts(Tally(errors, said, "%", "accuracy"), **further)


_EDITS = {"substitutions": "replace", "deletions": "delete", "insertions": "insert"}
