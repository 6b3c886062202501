"""The source of speech and its transcripts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, cast

from pydantic import Field

from ..block import Source
from ..catalog import Catalog, Item
from ..errors import BadInput
from ..layout import Layout
from ..streams import Audio, Words
from .download import fetch_fsdd
from .recorded import FOLDS, recorded_catalog
from .synthetic import synthetic_catalog
from .utterance import Utterance


class Speech(NamedTuple):
    """Sound, and what is said in it."""

    audio: Audio
    words: Words


class Corpus(Source):
    """Supply speech and its transcripts, from recordings or from a synthesizer."""

    source: Literal["synthetic", "fsdd"] | Path = Field(
        "synthetic", description="synthetic, fsdd (downloaded once), a folder or a manifest."
    )
    rate: int = Field(8000, ge=4000, le=192000, description="Samples a second, after resampling.")
    evaluate: Literal["test", "dev"] = Field(
        "test", description="The split to measure on. Choose settings on dev."
    )
    fold: int = Field(
        0,
        ge=0,
        lt=FOLDS,
        description="Which fifth of the training speakers serves as dev, if there is no dev split.",
    )
    join: bool = Field(True, description="Join a corpus of isolated words into strings.")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return {"rate": self.rate}

    def catalog(self) -> Catalog:
        if self.source == "synthetic":
            if self.fold and self.evaluate == "dev":
                raise BadInput(
                    f"synthetic has its own dev split, so fold must be 0, not {self.fold}."
                )
            return synthetic_catalog(self.evaluate)
        source = fetch_fsdd() if self.source == "fsdd" else self.source
        return recorded_catalog(source, self.evaluate, self.fold, self.join)

    def process(self, items: Sequence[Item]) -> Speech:
        utterances = cast(Sequence[Utterance], items)
        ids = [each.id for each in utterances]
        return Speech(
            Audio.of(ids, [each.wave(self.rate) for each in utterances], self.rate),
            Words.of(ids, [each.words for each in utterances]),
        )
