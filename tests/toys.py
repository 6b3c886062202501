"""Small blocks with known behaviour, for testing the framework without speech."""

import os
import signal
import time
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from fadeline.blocks import Block, Catalog, Counts, Features, Item, Metric, Source, Tally


def log(event):
    with open(os.environ["TOY_LOG"], "a") as file:
        file.write(f"{event}\n")


class Ramp(Source):
    """Utterance u has `frames` frames, all of value u + 1."""

    utterances: int = 12
    frames: int = 50
    period: float = 0.01
    level: Path | None = None
    shard: int = 4

    @cached_property
    def scale(self):
        return float(self.level.read_text()) if self.level else 1

    def catalog(self):
        items = [
            Item(id=str(u), size=1.001 / self.shard, columns={"speaker": "ab"[u % 2]})
            for u in range(2 * self.utterances)
        ]
        return Catalog(test=items[: self.utterances], train=items[self.utterances :])

    def layout(self, inputs):
        return {"period": self.period, "width": 1}

    def process(self, items) -> Features:
        values = np.repeat([int(item.id) + 1 for item in items], self.frames)[:, None]
        values = self.scale * values
        offsets = self.frames * np.arange(len(items) + 1)
        return Features.of(tuple(item.id for item in items), offsets, values, self.period, "ramp")


class Tap(Block):
    """Logs each call, and misbehaves on request."""

    label: str = "tap"
    gain: float = 1
    count: int = 0
    flag: bool = False
    file: Path | None = None
    fault: Literal["none", "raise", "die", "write", "type"] = "none"

    keeps_layout = True

    def process(self, features: Features) -> Features:
        log(self.label)
        time.sleep(float(os.environ.get("TOY_PAUSE", 0)))
        if self.fault == "raise":
            raise ZeroDivisionError("on purpose")
        if self.fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "write":
            features.values[0] = 0
        if self.fault == "type":
            return features.values
        return features.replace(values=self.gain * features.values)


class Halves(NamedTuple):
    low: Features
    high: Features


class Fork(Block):
    """Gives its input, and twice its input."""

    def process(self, features: Features) -> Halves:
        return Halves(features, features.replace(values=2 * features.values))


@dataclass
class Seen:
    mean: np.ndarray
    lost: float


class Learner(Block):
    """Gives what it saw in training: the mean value, or the share of frames lost."""

    tell: Literal["mean", "lost"] = "mean"
    setting: int = 0

    fit_ignores = ("tell",)

    def fit(self, features: Features) -> Seen:
        log("fit")
        warnings.warn("a toy", stacklevel=1)
        return Seen(features.values.mean(axis=0), features.missing.mean())

    def process(self, features: Features, model: Seen) -> Features:
        return features.replace(values=0 * features.values + getattr(model, self.tell))


class Taught(Block):
    """Adds the mean of a stream that it sees only in training."""

    def fit(self, lesson: Features) -> float:
        return float(lesson.values.mean())

    def process(self, features: Features, model: float) -> Features:
        return features.replace(values=features.values + model)


class Lost(Metric):
    """The share of frames missing."""

    def process(self, features: Features) -> Counts:
        return Counts(Tally(features.sums(features.missing), features.lengths))


class Mean(Metric):
    """The mean value."""

    def process(self, features: Features) -> Counts:
        return Counts(Tally(features.sums(features.values[:, 0]), features.lengths, kind="mean"))


class Fade(Block):
    """Repeat the last received frame, and trust it less the older it is."""

    decay: float = Field(0.8, gt=0, le=1, description="Weight kept per lost frame.")

    def process(self, features: Features) -> Features:
        source = features.last_received()
        age = abs(np.arange(len(features)) - source)
        return features.filled(features.values[source], weights=self.decay**age)


class Cost(Mean):
    """The mean value, of which less is better."""

    better_when = "lower"


class Kept(Metric):
    """The share of frames that arrived, as an accuracy."""

    def process(self, features: Features) -> Counts:
        return Counts(Tally(features.sums(features.missing), features.lengths, "%", "accuracy"))
