"""The runner beside the same blocks called by hand, and two workers beside one."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fadeline.blocks.channels import Erasure
from fadeline.blocks.concealment import Repeat
from fadeline.blocks.frontend import Plp
from fadeline.blocks.metrics import WordAccuracy
from fadeline.blocks.recognition import Wvr
from fadeline.blocks.speech import Corpus
from fadeline.blocks.transforms import Deltas, Normalize
from fadeline.runner import run
from fadeline.runner.planning.plan import shards_of

from .measure import Row, timed_in_turn

LOSSES = [0.2, 0.4, 0.6]
PASSES = 30


def rows(data: Path) -> Iterator[Row]:
    source = data / "speech" / "fsdd"
    corpus = Corpus(source=source)
    audio, words = corpus.process(corpus.catalog().train)
    static = Normalize().process(Plp().process(audio))
    repeat = Repeat(weights="rho")
    rho, hmms = repeat.fit(static), Wvr().fit(Deltas().process(static), words, iter)

    def by_hand() -> tuple[int, float]:
        rng, frames, errors, said = np.random.default_rng(0), 0, 0, 0
        for shard in shards_of(corpus.catalog().test):
            audio, words = corpus.process(shard)
            sent = Plp().process(audio)
            for loss in LOSSES * PASSES:
                arrived = Normalize().process(Erasure(p=loss).process(sent, rng))
                heard = Wvr().process(Deltas().process(repeat.process(arrived, rho)), hmms)
                errors += WordAccuracy().process(words, heard).tallies[""].total.sum()
                frames, said = frames + len(sent), said + len(words)
        return frames, 100 * (1 - errors / said)

    def by_graph(workers: int, passes: int) -> list[float | None]:
        settings = {"corpus": source, "loss": LOSSES, "receiver": "rho", "stop.passes": passes}
        results = run("independent-loss", settings, workers=workers, progress=False)
        return [row.value for row in results.rows if row.metric == "accuracy"]

    by_graph(1, 1)
    both = timed_in_turn(by_hand, lambda: by_graph(1, PASSES), repeats=5)
    (hand_seconds, (frames, accuracy)), (our_seconds, ours) = both
    agreement = f"accuracy {np.mean(ours):.2f} and {accuracy:.2f} %, with different noise"
    yield Row("Runner", "by hand", frames, "frames", our_seconds, hand_seconds, 1 / 1.05, agreement)

    seconds, found = [], []
    for workers in (2, 1):
        start = time.perf_counter()
        found.append(by_graph(workers, 8 * PASSES))
        seconds.append(time.perf_counter() - start)
    assert found[0] == found[1]
    yield Row("Two workers, wall time", "one", 8 * frames, "frames", *seconds, 1.7, "equal results")
