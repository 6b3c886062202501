import csv
import io
import json
import re
import subprocess
import sys

import pytest


def test_csv_has_a_column_per_axis(desk, fadeline):
    path = desk.graph("sweep: {loss: [0, 1], case: {a: {}}}")
    done = fadeline("run", path, "--format=csv", "--workers=1")
    rows = list(csv.reader(io.StringIO(done.stdout)))
    assert rows[0] == ["loss", "case", "metric", "unit", "value", "low", "high", "n"]
    assert [row[:5] + row[7:] for row in rows[1:]] == [
        ["0", "a", "lost", "", "0", "600"],
        ["1", "a", "lost", "", "1", "600"],
    ]
    assert "Sweep" in done.stderr
    assert "\x1b" not in done.stderr


def test_table_and_edges(desk, fadeline):
    path = desk.graph("sweep: {loss: [0, 1], case: {a: {}, b: {}}}\ncolumns: loss")
    out = fadeline("run", path, "--workers=1", "--edges", "loss=1,case=b").stdout
    lines = [line.split() for line in out.splitlines()]
    assert ["case", "0", "1"] in lines
    assert ["b", "0", "1"] in lines
    assert out.count("One pass at") == 1
    assert "share of frames erased: 1, mean burst in frames: 50" in " ".join(out.split())


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_users_text_stays_text(desk, fadeline, form):
    path = desk.graph(
        'title: "[bold]t\\e[2J"\nsweep: {case: {"=1+1": {}, "[/x]\\e[2J": {}, "-3": {}}}'
    )
    done = fadeline("run", path, "--workers=1", "--format", form)
    assert "\x1b" not in done.output
    assert "[/x]" in done.stdout
    if form == "csv":
        assert "\n'=1+1," in done.stdout
        assert "\n-3," in done.stdout
    if form == "json":
        assert json.loads(done.stdout)["rows"][0]["case"] == "=1+1"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--set", "loss=7"], 2, "--set loss: channel.p is 7"),
        (["--set", "loss"], 2, "NAME=VALUE"),
        (["--set", "loss=[0.1,0.2]"], 2, "leave out the brackets"),
        (["--set", "stop={passes: 2"], 2, "--set stop"),
        (["--edges", "los=1"], 2, "no axis 'los'"),
        (["--set", "back.fault=raise"], 1, "node 'back' failed"),
    ],
)
def test_exit_status(desk, fadeline, words, status, message):
    done = fadeline("run", desk.graph(), "--workers=1", *words)
    assert (done.exit_code, done.stdout) == (status, "")
    assert message in done.stderr


def test_a_shipped_graph_can_be_saved_and_checked(desk, fadeline):
    assert "bursty-loss" in fadeline("graphs").stdout
    path = desk.graph(start=fadeline("graphs", "bursty-loss").stdout)
    assert fadeline("check", path).exit_code == 0
    assert "Did you mean 'bursty-loss'" in fadeline("run", "bursty_loss").stderr


def test_blocks_are_described_from_their_declarations(desk, fadeline):
    listing = fadeline("blocks").stdout
    assert listing.startswith("Speech\n  corpus ")
    for name in re.findall(r"(?m)^  (\w+) ", listing):
        assert "→" in fadeline("blocks", name).stdout
    out = " ".join(fadeline("blocks", "toys.py:Fade").stdout.split())
    assert "features: Features → Features" in out
    assert "decay number > 0, ≤ 1 0.8 Weight kept per lost frame." in out


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "fadeline.runner", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Usage: fadeline" in done.stdout
    assert "numpy" not in done.stderr


def test_check_imports_no_large_library_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "fadeline.runner", "check", "jitter"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    large = re.findall(
        r"matplotlib|torch|transformers|scipy\.(?:signal|stats|optimize)", done.stderr
    )
    assert not large
