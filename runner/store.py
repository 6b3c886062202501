"""Counts per utterance, pass and metric, in SQLite, so that memory does not grow with the run."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np

from fadeline.blocks import Tally

from .worker import Outcome

_SCHEMA = """
CREATE TABLE figures (step TEXT PRIMARY KEY, fields TEXT);
CREATE TABLE counts (
    step TEXT, pass INTEGER, shard INTEGER, errors REAL, tallies BLOB,
    PRIMARY KEY (step, pass, shard)
);
CREATE TABLE edges (
    step TEXT, shard INTEGER, seconds REAL, summaries TEXT, PRIMARY KEY (step, shard)
);
"""


class Store:
    """Rows are known by their step's key, so they serve any point that has that step."""

    def __init__(self) -> None:
        self.db = sqlite3.connect("")
        self.db.executescript(_SCHEMA)

    def close(self) -> None:
        """Give up the database."""
        self.db.close()

    def add(self, outcome: Outcome) -> None:
        """Keep all of one task, or none of it."""
        task = outcome.task
        with self.db:
            for step, counts in outcome.counts.items():
                tallies = counts.tallies
                fields = json.dumps([(name, t.unit, t.kind) for name, t in tallies.items()])
                blob = np.array([(t.total, t.n) for t in tallies.values()], "<f8").tobytes()
                errors = None if tallies[""].kind == "mean" else float(np.sum(tallies[""].total))
                self.db.execute("INSERT OR IGNORE INTO figures VALUES (?, ?)", (step, fields))
                row = step, task.pass_, task.shard, errors, blob
                self.db.execute("INSERT OR IGNORE INTO counts VALUES (?, ?, ?, ?, ?)", row)
            if task.pass_ == 0:
                rows = (
                    (
                        step,
                        task.shard,
                        seconds,
                        json.dumps(outcome.summaries.get(step, {}), default=float),
                    )
                    for step, seconds in outcome.seconds.items()
                )
                self.db.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?)", rows)

    def shards_done(self, step: str, pass_: int) -> set[int]:
        """The shards for which a metric has counts in one pass."""
        query = "SELECT shard FROM counts WHERE step = ? AND pass = ?"
        return {shard for (shard,) in self.db.execute(query, (step, pass_))}

    def errors(self, step: str, pass_: int, shards: int) -> tuple[bool, float | None]:
        """Whether a metric's pass is whole, and its errors there if it counts errors."""
        query = "SELECT count(*), sum(errors) FROM counts WHERE step = ? AND pass = ?"
        count, errors = self.db.execute(query, (step, pass_)).fetchone()
        return count == shards, errors

    def tallies(self, step: str, passes: int) -> dict[str, Tally]:
        """A metric's figures per utterance, summed over the first passes in their order."""
        (text,) = self.db.execute("SELECT fields FROM figures WHERE step = ?", (step,)).fetchone()
        fields = json.loads(text)
        query = "SELECT shard, tallies FROM counts WHERE step = ? AND pass < ? ORDER BY pass, shard"
        sums: dict[int, Any] = {}
        for shard, blob in self.db.execute(query, (step, passes)):
            sums[shard] = sums.get(shard, 0) + np.frombuffer(blob, "<f8").reshape(
                len(fields), 2, -1
            )
        joined = np.concatenate(list(sums.values()), axis=2)
        return {
            name: Tally(total, n, unit, kind)
            for (name, unit, kind), (total, n) in zip(fields, joined, strict=True)
        }

    def edges(self, step: str) -> Iterator[tuple[float, dict[str, Any]]]:
        """For each shard of the first pass, a step's time and the summaries of its outputs."""
        query = "SELECT seconds, summaries FROM edges WHERE step = ? ORDER BY shard"
        return ((seconds, json.loads(text)) for seconds, text in self.db.execute(query, (step,)))
