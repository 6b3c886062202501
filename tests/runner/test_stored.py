"""Runs kept with --out."""

import csv
import errno
import os
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from fadeline.blocks import BadInput
from fadeline.runner import RunFailed, report, run
from fadeline.runner.reports.formats import as_csv
from fadeline.runner.storage.database import connect
from fadeline.runner.storage.store import Store

SHARDS = 3
RECHECKED = 2
"""The toy blocks are plugins, so one shard is run again for each of two stored points."""
SWEEP = "sweep: {loss: [0.1, 0.3]}\nstop: {passes: 2}"
LONG = "sweep: {loss: [0.01, 0.3]}\nstop: {errors: 2000, passes: 150}"
STORE = Path("out/counts.sqlite")


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Reports have their own tests, and take most of a small run's time."""
    monkeypatch.setattr("fadeline.runner.reports.folder.save", lambda *_: None)


def stored(path, settings=None, **options):
    return as_csv(run(path, settings, workers=1, out="out", **options))


def fresh(path, settings=None, **options):
    return as_csv(run(path, settings, workers=1, **options))


def computed(desk):
    """Shards that reached the last node, less the one that is drawn in the report."""
    return Counter(desk.log())["back"] - 1


def sql(statement):
    with closing(sqlite3.connect(STORE)) as db, db:
        return db.execute(statement).fetchall()


def test_only_what_is_new_is_computed(desk):
    path = desk.graph(SWEEP)
    steps = [
        ({}, 2 * 2 * SHARDS),
        ({}, RECHECKED),
        ({"loss": "0.1,0.2,0.3"}, RECHECKED + 2 * SHARDS),
        ({"stop.passes": 5}, RECHECKED + 2 * 3 * SHARDS),
        ({"stop.passes": 1}, RECHECKED),
    ]
    for settings, shards in steps:
        expected = fresh(path, settings)
        desk.log()
        assert stored(path, settings) == expected
        assert computed(desk) == shards


def test_a_change_neither_reuses_counts_nor_destroys_them(desk):
    level, code = Path("level"), Path("toys.py").read_text()
    level.write_text("1")
    path, base = desk.graph(SWEEP), {"ramp.level": "level"}
    first, whole = stored(path, base), computed(desk)
    for change in [
        lambda: stored(path, base, seed=1),
        lambda: stored(path, base | {"back.gain": 2}),
        lambda: level.write_text("2") and stored(path, base),
        lambda: Path("toys.py").write_text(code + "\nEDITED = 1\n") and stored(path, base),
    ]:
        change()
        assert computed(desk) == whole
    level.write_text("1")
    Path("toys.py").write_text(code)
    assert (stored(path, base), computed(desk)) == (first, RECHECKED)
    assert as_csv(report("out", number=1)) == first != as_csv(report("out", number=2))


def start(path, *more):
    command = [sys.executable, "-m", "fadeline.runner", "run", path, "--format", "csv", *more]
    environment = os.environ | {"TOY_PAUSE": "0.02"}
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
    while process.poll() is None and not (
        Path("log").exists() and Path("log").stat().st_size > 300
    ):
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_killed_run_resumes_to_the_same_bytes(desk, workers):
    path = desk.graph(LONG)
    with start(path, "--out", "out", "--workers", workers) as process:
        with pytest.raises(BadInput, match="in use by another run"):
            stored(path)
        process.kill()
    assert "Unfinished" in report("out").notes[-1]
    time.sleep(1.5)  # for the workers to notice
    desk.log()
    resumed, again = stored(path), computed(desk)
    assert resumed == fresh(path)
    assert 0 < again < computed(desk) - 20


def test_ctrl_c_prints_the_whole_passes_done(desk):
    path = desk.graph("stop: {passes: 1000}")
    with start(path, "--workers", "2") as process:
        process.send_signal(signal.SIGINT)
        partial = process.stdout.read()
    assert process.returncode == 1
    passes = int(partial.split(",")[-1]) // 600
    assert partial == fresh(path, {"stop.passes": passes})


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE shards SET tallies = zeroblob(length(tallies)) WHERE pass = 1 AND shard = 1",
        "UPDATE shards SET errors = 1e9 WHERE errors > 0 AND shard = 0",
        "UPDATE shards SET about = '{' WHERE errors IS NULL AND shard = 2",
    ],
)
def test_damaged_counts_are_computed_again(desk, damage):
    path = desk.graph("sweep: {loss: [0.1, 0.3]}\nstop: {frames: 1500}")
    first, whole = stored(path), computed(desk)
    sql(damage)
    with pytest.raises(BadInput, match="checksum"):
        report("out")
    assert stored(path) == first
    assert 0 < computed(desk) < whole


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: sql("PRAGMA user_version = 99"), "newer version"),
        (lambda: sql("PRAGMA application_id = 7"), "no run of Fadeline's"),
        (lambda: STORE.write_bytes(STORE.read_bytes()[:9000]), "damaged"),
        (lambda: STORE.write_bytes(b"no database" * 100), "damaged"),
    ],
)
def test_a_store_that_cannot_be_used_is_left_as_it_is(desk, harm, message):
    stored(desk.graph())
    harm()
    before = STORE.read_bytes()
    for attempt in (lambda: stored(desk.graph()), lambda: report("out")):
        with pytest.raises(BadInput, match=message):
            attempt()
    assert STORE.read_bytes() == before


def test_a_full_disk_loses_no_counts(desk, monkeypatch):
    path, opened = desk.graph(LONG), sqlite3.connect

    def small(*arguments, **options):
        db = opened(*arguments, **options)
        db.execute("PRAGMA max_page_count = 20")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", small)
        with pytest.raises(RunFailed, match="disk may be full"):
            stored(path)
    desk.log()
    resumed, again = stored(path), computed(desk)
    assert resumed == fresh(path)
    assert again < computed(desk) - 20


def test_a_full_temporary_folder_only_costs_time(desk, monkeypatch):
    path = desk.graph(SWEEP)
    expected = fresh(path)

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("cloudpickle.dump", full)
    assert fresh(path) == expected


def test_folders_that_cannot_serve(desk):
    with pytest.raises(BadInput, match="holds no stored run"):
        report("nowhere")
    with pytest.raises(BadInput, match="a file is in the way"):
        run(desk.graph(), out="toys.py")
    with connect(Path("out")):
        pass
    with pytest.raises(BadInput, match="no run"):
        report("out")


def test_format_1_still_opens(tmp_path):
    sample = Path(__file__).parent / "format_1"
    with closing(sqlite3.connect(tmp_path / "counts.sqlite")) as db:
        db.executescript((sample / "counts.sql").read_text())
    opened = as_csv(report(tmp_path))
    stored_rows = csv.DictReader((sample / "results.csv").read_text().splitlines())
    for then, now in zip(stored_rows, csv.DictReader(opened.splitlines()), strict=True):
        # With no errors, each bit or frame is now a trial.
        if then["value"] == "0" != then["high"] and "difference" not in then["metric"]:
            then["high"] = f"{1 - 0.025 ** (1 / int(then['n'])):.10g}"
        assert now == then
    with connect(tmp_path, write=False) as db:
        views = {probe.edge: probe.view for probe in Store(db).run(1)[1]}
    edges = {node.node: node.activity.outputs for node in report(tmp_path).traces[0][1]}
    assert "share of bits erased" in edges["channel"][""]
    assert edges["decoder"][""]["share of frames erased"] == 0
    assert (views["channel"].lost.shape, views["decoder"].weights.shape) == ((20, 7), (20, 1))
    run("block-codes", {"code": "7-4", "snr_db": 2, "stop": "{passes: 1}"}, workers=1, out=tmp_path)
    assert as_csv(report(tmp_path, number=1)) == opened
