"""Counts by utterance, added up over points, and grouped into the units of an interval."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fadeline.blocks import Tally
from fadeline.graphs.labels import ALL

from ..storage.progress import PointProgress
from ..storage.record import Record


@dataclass(frozen=True)
class Sums:
    """One metric, with an entry for each utterance of the run."""

    tally: Tally
    distinct: np.ndarray
    """How many different words, frames or bits lie behind each entry's `n`."""


@dataclass(frozen=True)
class Sample:
    """Some utterances, and the independent unit that each belongs to."""

    utterances: np.ndarray
    units: np.ndarray
    unit: Literal["utterance", "speaker"]

    def tally(self, sums: Sums) -> Tally:
        """Return the metric with an entry for each unit."""
        parts = (sums.tally.total, sums.tally.n)
        total, n = (np.bincount(self.units, part[self.utterances]) for part in parts)
        return replace(sums.tally, total=total, n=n)

    def distinct(self, sums: Sums) -> float:
        """Count the different words, frames or bits in these utterances."""
        return float(sums.distinct[self.utterances].sum())


class Utterances:
    """The utterances of all test sets. One that occurs in several is still one."""

    def __init__(self, record: Record) -> None:
        self.sources, self.by, numbers = record.sources, record.analysis.by, dict[str, int]()
        self.places = {
            key: np.array([numbers.setdefault(name, len(numbers)) for name in source.ids])
            for key, source in record.sources.items()
        }
        self.count = len(numbers)
        self.members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        # An utterance with no speaker is taken to have one of its own.
        self.speakers, speakers = np.arange(self.count), dict[str, int]()
        for key, source in record.sources.items():
            places = self.places[key]
            for place, label in zip(places, source.columns.get(self.by or "", []), strict=False):
                self.members[key][label].append(place)
            for place, name in zip(places, source.columns.get("speaker", []), strict=False):
                if name:
                    self.speakers[place] = speakers.setdefault(name, self.count + len(speakers))

    def sums(self, group: list[PointProgress], passes: list[int]) -> dict[str, Sums]:
        """Add up the points, each of which weighs the same however many passes it ran."""
        found: dict[str, Sums] = {}
        unlike = set()
        for progress, own in zip(group, passes, strict=True):
            places, share = self.places[progress.point.source], min(passes) / own
            for name, step in progress.point.metrics.items():
                for field, tally in progress.store.tallies(step, own).items():
                    total, n, distinct = np.zeros((3, self.count))
                    empty = Sums(replace(tally, total=total, n=n), distinct)
                    into = found.setdefault(metric := f"{name}.{field}".rstrip("."), empty)
                    if (into.tally.unit, into.tally.kind) != (tally.unit, tally.kind):
                        unlike.add(metric)
                    np.add.at(into.tally.total, places, share * tally.total)
                    np.add.at(into.tally.n, places, share * tally.n)
                    if progress.point.fresh:
                        np.add.at(into.distinct, places, share * tally.n)
                    else:
                        np.maximum.at(into.distinct, places, tally.n / own)
        return {metric: sums for metric, sums in found.items() if metric not in unlike}

    def samples(self, *groups: list[PointProgress]) -> Iterator[tuple[dict[str, str], Sample]]:
        """Yield the utterances of these points under each label of the column, and then all."""
        sources = sorted({progress.point.source for group in groups for progress in group})
        unheard = any(self.sources[key].unheard_speakers for key in sources)
        for label in sorted({label for key in sources for label in self.members[key]}):
            members = [place for key in sources for place in self.members[key].get(label, [])]
            yield {str(self.by): label}, self._sample(np.unique(members), unheard)
        everyone = np.unique(np.concatenate([self.places[key] for key in sources]))
        yield {self.by: ALL} if self.by else {}, self._sample(everyone, unheard)

    def _sample(self, utterances: np.ndarray, unheard: bool) -> Sample:
        speakers, units = np.unique(self.speakers[utterances], return_inverse=True)
        if unheard and len(speakers) > 1:
            return Sample(utterances, units, "speaker")
        return Sample(utterances, np.arange(len(utterances)), "utterance")
