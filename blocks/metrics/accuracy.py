"""The words that a recognizer gets right and wrong."""

from pydantic import Field

from ..block import Metric
from ..counts import Counts
from ..extras import require_extra
from ..languages import Language
from ..layout import Layout
from ..streams import View, Words
from .alignment import word_errors, word_view
from .spelling import english, plain


class WordAccuracy(Metric):
    """Measure word accuracy: 1 - (substitutions + deletions + insertions) / words said.

    This is the accuracy of Young et al., "The HTK Book". Case and punctuation are ignored.

    Example:

        >>> from fadeline.blocks import Words
        >>> from fadeline.blocks.metrics import WordAccuracy
        >>> said = Words.of(["a"], [["one", "two", "three", "four"]])
        >>> heard = Words.of(["a"], [["one", "three", "four"]])
        >>> deletions = WordAccuracy().process(said, heard).tallies["deletions"]
        >>> deletions.total.tolist(), deletions.n.tolist()
        ([1], [4])
    """

    def process(self, reference: Words, test: Words) -> Counts:
        pairs = zip(map(plain, reference.texts()), map(plain, test.texts()), strict=True)
        return word_errors(pairs, "accuracy")

    def utterance_view(self, reference: Words, test: Words) -> View:
        return word_view(plain(reference.texts()[0]), plain(test.texts()[0]))


class Wer(Metric):
    """Measure the word error rate: (substitutions + deletions + insertions) / words said.

    English is normalized as in Radford et al., "Robust speech recognition via large-scale weak
    supervision", which needs the extra `neural`. A digit string counts digit by digit, however it
    is written. In other languages, only case and punctuation are ignored. Of the alignments with
    the fewest errors, the one with the most correct words gives the three kinds of error.
    """

    language: Language = Field("en", description="The code of the speech's language.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if self.language == "en":
            require_extra("neural", "whisper_normalizer")
        return {}

    def process(self, reference: Words, test: Words) -> Counts:
        return word_errors(map(self._spelt, reference.texts(), test.texts()), "rate")

    def utterance_view(self, reference: Words, test: Words) -> View:
        return word_view(*self._spelt(reference.texts()[0], test.texts()[0]))

    def _spelt(self, said: str, heard: str) -> tuple[list[str], list[str]]:
        return english(said, heard) if self.language == "en" else (plain(said), plain(heard))
