"""The source of speech and its transcripts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, Self, cast

from pydantic import Field, field_validator, model_validator

from ..block import Source
from ..catalog import Catalog, Item
from ..errors import BadInput
from ..layout import Layout
from ..sound.files import AURORA, ByteOrder, Clip, fingerprint
from ..streams import Audio, Words
from .corpora.aurora import check_byte_order
from .corpora.download import fetch_fsdd, fetch_librispeech
from .leaks import leaks
from .minutes import limited
from .recorded import listed, utterances
from .recording import Recording, damage, digest_of, durations
from .splits import FOLDS, divided, merged, with_all_speakers_or_none, with_split
from .synthesizer.scripts import synthetic_catalog
from .utterance import Utterance

Named = Literal["synthetic", "fsdd", "librispeech"]
_DOWNLOADS: dict[object, Callable[[], Path]] = {
    "fsdd": fetch_fsdd,
    "librispeech": fetch_librispeech,
}
_LIBRISPEECH_MINUTES = 8


class Speech(NamedTuple):
    """A batch of sound, with its transcripts."""

    audio: Audio
    words: Words


class _Part(NamedTuple):
    """What one corpus gives: its catalog, the recordings behind that, and each clip's seconds."""

    catalog: Catalog
    train: list[Recording]
    test: list[Recording]
    seconds: dict[Clip, float]


def _name(source: Named | Path) -> str:
    """Return what the results call a corpus. A manifest's own name may say little."""
    if isinstance(source, str):
        return "the synthetic digits" if source == "synthetic" else source
    path = source.absolute()
    return f"{path.parent.name}/{path.name}" if path.is_file() else path.name


class Corpus(Source):
    """Supply speech and its transcripts, from recordings or from a synthesizer.

    `fsdd` is the "Free Spoken Digit Dataset" of Jackson and contributors. `librispeech` is a part
    of the corpus of Panayotov, Chen, Povey and Khudanpur, "LibriSpeech: an ASR corpus based on
    public domain audio books". Both are downloaded on first use. `synthetic` is digit strings from
    Fadeline's own formant synthesizer, and is no evidence about real speech.
    """

    source: Named | Path = Field(
        "synthetic",
        description="The corpus, by its name, its folder or its manifest.",
    )
    training: Named | Path | None = Field(None, description="Another corpus to train on.")
    rate: int = Field(
        8000,
        ge=4000,
        le=192000,
        description="The sample rate in hertz, to which all sound is resampled.",
    )
    evaluate: Literal["test", "dev", "all"] = Field(
        "test",
        description="The split to measure on. Choose settings on dev. With all, a block that "
        "learns needs another corpus as training.",
    )
    minutes: float | None = Field(
        None,
        gt=0,
        description="The most speech to measure, spread over the speakers. By default it is 8 "
        "minutes of librispeech, and the whole split of any other corpus.",
    )
    fold: int = Field(
        0,
        ge=0,
        lt=FOLDS,
        description="The fifth of the training speakers that serves as the dev split, if the "
        "corpus has none. It needs evaluate: dev.",
    )
    unseen: str | None = Field(None, description="Measure this speaker, and train on the others.")
    include: list[str] = Field(
        [],
        description="Patterns such as testa/*. Only the source's recordings whose names match "
        "one are used.",
    )
    join: bool = Field(True, description="Join a corpus of isolated words into strings.")
    byte_order: ByteOrder = Field(
        "big", description="The byte order of Aurora-2's headerless files."
    )

    @field_validator("include", mode="before")
    @classmethod
    def _one_or_several(cls, patterns: object) -> object:
        return [patterns] if isinstance(patterns, str) else patterns

    @model_validator(mode="after")
    def _folds_only_dev(self) -> Self:
        if self.fold and self.evaluate != "dev":
            raise ValueError(
                f"fold chooses the development speakers, so it does nothing with evaluate: "
                f"{self.evaluate}. Set evaluate to dev, or leave out fold"
            )
        return self

    @property
    def _other(self) -> Named | Path | None:
        """The corpus to train on, if that is not the source."""
        return None if self.training == self.source else self.training

    @property
    def _minutes(self) -> float | None:
        """The most speech to measure, if there is a limit."""
        has_default = self.source == "librispeech" and self.evaluate != "all"
        return self.minutes or (_LIBRISPEECH_MINUTES if has_default else None)

    @property
    def _test_set_name(self) -> str:
        parts = {"test": "the test split", "dev": "the development split", "all": "all"}
        part = f"the speaker {self.unseen}" if self.unseen else parts[self.evaluate]
        chosen = f" ({', '.join(self.include)})" if self.include else ""
        return f"{part} of {_name(self.source)}{chosen}"

    def layout(self, inputs: dict[str, Layout]) -> tuple[Layout, Layout]:
        return {"rate": self.rate}, {}

    def require_training_data(self) -> None:
        if self.evaluate == "all" and not self._other:
            raise BadInput(
                "evaluate: all measures the whole corpus, which leaves no speech to learn from. "
                "Set training to another corpus, or evaluate to test or dev."
            )

    def catalog(self) -> Catalog:
        own, train, test, seconds = self._part(self.source, not self._other, True)
        if self._other:
            theirs, train, _, their_seconds = self._part(self._other, True, False)
            seconds |= their_seconds
            notes = [*own.notes, *theirs.notes, f"Trained on another corpus, {_name(self._other)}."]
            if theirs.synthetic:
                notes.append("The training speech is synthetic.")
            own = Catalog(
                train=theirs.train,
                test=own.test,
                digest=own.digest + theirs.digest,
                notes=tuple(notes),
                synthetic=own.synthetic,
                synthetic_training=theirs.synthetic,
            )
        if self.byte_order != "big" and not any(clip.path.suffix == AURORA for clip in seconds):
            raise BadInput(
                f"{self.source}: has no headerless *{AURORA} files, so byte_order does nothing. "
                "Leave it out."
            )
        if faults := list(leaks(train, test, seconds.__getitem__, fingerprint)):
            raise BadInput(*faults)
        words = sum(len(each.words) for each in cast(Sequence[Utterance], own.test))
        return replace(own, name=self._test_set_name, words=words)

    def process(self, items: Sequence[Item]) -> Speech:
        spoken = cast(Sequence[Utterance], items)
        ids = [each.id for each in spoken]
        written = {each.id: each.text for each in spoken if each.text}
        return Speech(
            Audio.of(ids, [each.wave(self.rate) for each in spoken], self.rate),
            Words.of(ids, [each.words for each in spoken]).replace(written=written),
        )

    def _joins(self, recordings: Sequence[Recording], notes: list[str]) -> bool:
        """Tell whether to join these. Say why not, if the parameter or the corpus suggests it."""
        others = [each for each in recordings if len(each.words) != 1]
        is_expected = "join" in self.model_fields_set or 2 * len(others) < len(recordings)
        if self.join and others and is_expected:
            notes.append(
                f"No recordings were joined into strings, since the transcript is not one word in "
                f"{len(others)} of the {len(recordings)}, such as {others[0].name}."
            )
        return self.join and not others

    def _part(self, name: Named | Path, trains: bool, tests: bool) -> _Part:
        """Read one corpus for training, for testing or for both."""
        notes, faults = list[str](), list[str]()
        if name == "synthetic":
            if tests and (self.unseen or self.include or self.fold):
                raise BadInput("synthetic has fixed splits: leave out fold, unseen and include.")
            if not self.join:
                notes.append("join: no does nothing to the synthetic digits, which are strings.")
            whole = synthetic_catalog(self.evaluate if tests else "test")
            items = limited(whole.test, self._minutes if tests else None, notes)
            return _Part(replace(whole, test=items, notes=(*whole.notes, *notes)), [], [], {})
        source = _DOWNLOADS[name]() if name in _DOWNLOADS else Path(name)
        recordings = listed(source, self.include if tests else [], self.byte_order)
        recordings = with_all_speakers_or_none(recordings, notes)
        has_one_role = trains != tests or self.evaluate == "all"
        if has_one_role and not any(each.split for each in recordings):
            if tests and self.evaluate == "dev":
                raise BadInput(
                    f"{source}: has no split, so all of it is the test set. To choose settings, "
                    "take the training corpus as the source."
                )
            role = "test" if tests else "train"
            recordings = [replace(each, split=role) for each in recordings]
        recordings = with_split(source, recordings, notes)
        train = [
            each for each in recordings if each.split == "train" and each.speaker != self.unseen
        ]
        test: list[Recording] = []
        if tests:
            train, test = divided(source, recordings, self.evaluate, self.fold, self.unseen, notes)
        seconds = durations({each.clip for each in recordings}, faults)
        join = self._joins(recordings, notes)
        readable = [each for each in test if each.clip in seconds]
        measured = limited(utterances(readable, seconds, join, notes), self._minutes, notes)
        faults += damage({clip for each in measured for clip in each.clips})
        if faults:
            raise BadInput(*sorted(set(faults)))
        if tests and not test:
            raise BadInput(
                f"{source}: has no test recordings. Add some, or set evaluate to dev or all."
            )
        notes += merged(recordings)
        check_byte_order([each.clip for each in recordings])
        if wordless := sum(not each.words for each in recordings):
            notes.append(
                f"{wordless} of the {len(recordings)} recordings have an empty transcript."
            )
        learnt = utterances(train if trains else [], seconds, join, notes)
        digest, unique_notes = digest_of(recordings), tuple(dict.fromkeys(notes))
        catalog = Catalog(train=learnt, test=measured, digest=digest, notes=unique_notes)
        return _Part(catalog, train, test, seconds)
