"""From a folder or manifest to a catalog."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..catalog import Catalog
from ..errors import BadInput
from . import fsdd, librispeech, manifest
from .recording import Recording, digest_of, durations
from .strings import LONGEST, strings
from .utterance import SHARD_SECONDS, Utterance, seed_of

FOLDS = 5

LAYOUTS = {
    "a manifest.csv with the columns path,split,speaker,text": manifest,
    "files named DIGIT_SPEAKER_TAKE.wav, as in fsdd": fsdd,
    "train*, dev* and test* folders, as in LibriSpeech": librispeech,
}
"""Modules with `holds(source)` and `recordings(source)`. The first that fits is used."""


def recorded_catalog(source: Path, evaluate: str, fold: int, join: bool) -> Catalog:
    """List and check the recordings, and raise BadInput with every fault found."""
    recordings, faults = _listed(source)
    train = [each for each in recordings if each.split == "train"]
    test = [each for each in recordings if each.split == evaluate]
    notes = []
    if evaluate == "dev" and not test and not faults:
        held = _held_out(source, train, fold)
        test = [each for each in train if each.speaker in held]
        train = [each for each in train if each.speaker not in held]
        notes.append(
            f"Measured on {len(held)} training speakers held out for development "
            f"(fold {fold} of 0 to {FOLDS - 1})."
        )
    elif evaluate == "dev":
        notes.append("Measured on the development split.")
        if fold and test:
            faults.append(f"{source}: has its own dev split, so fold must be 0, not {fold}.")
    measured = {each.name for each in test}
    seconds = durations((r for r in recordings if r.name not in measured), False, faults)
    seconds |= durations(test, True, faults)
    if faults:
        raise BadInput(*faults)
    if not test:
        raise BadInput(f"{source}: has no test recordings. Add some, or set evaluate to dev.")
    if wordless := sum(not each.words for each in recordings):
        notes.append(f"{wordless} of the {len(recordings)} recordings have an empty transcript.")
    utterances = _whole
    if join and all(len(each.words) == 1 for each in recordings):
        utterances = strings
        notes.append(f"Isolated words were joined into strings of 1 to {LONGEST}.")
    return Catalog(
        train=utterances(train, seconds),
        test=utterances(test, seconds),
        digest=digest_of(recordings),
        notes=tuple(notes),
    )


def _listed(source: Path) -> tuple[list[Recording], list[str]]:
    try:
        if not source.exists():
            raise BadInput(
                f"{source}: no such file or folder. "
                "A corpus is synthetic, fsdd, or the path of a folder or a manifest."
            )
        layout = next((each for each in LAYOUTS.values() if each.holds(source)), None)
        if layout is None:
            raise BadInput(f"{source}: holds no corpus. It needs {'; or '.join(LAYOUTS)}.")
        listing = list(layout.recordings(source.absolute()))
    except OSError as error:
        raise BadInput(f"{error.filename}: cannot be read ({error.strerror}).") from None
    recordings = [each for each in listing if isinstance(each, Recording)]
    return sorted(recordings, key=lambda r: r.name), [f for f in listing if isinstance(f, str)]


def _held_out(source: Path, train: Sequence[Recording], fold: int) -> set[str]:
    speakers = sorted({each.speaker for each in train}, key=seed_of)
    if len(speakers) < 2:
        raise BadInput(
            f"{source}: has no dev split, and holding one out takes two training speakers, "
            f"not {len(speakers)}. Mark some recordings as dev."
        )
    if fold >= len(speakers):
        raise BadInput(
            f"{source}: has {len(speakers)} training speakers, so fold must be less, not {fold}."
        )
    return set(speakers[fold::FOLDS])


def _whole(recordings: Sequence[Recording], seconds: Mapping[str, float]) -> list[Utterance]:
    return [
        Utterance(
            id=each.name,
            size=seconds[each.name] / SHARD_SECONDS,
            columns={"speaker": each.speaker, **each.columns},
            words=each.words,
            paths=(each.path,),
        )
        for each in recordings
    ]
