"""Installed as users install it, Fadeline runs outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PARTS = ["blocks", "plugins", "graphs", "runner"]


def call(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sources(root):
    files = (path for part in PARTS for path in (root / part).rglob("*") if path.is_file())
    return {path.relative_to(root) for path in files if "__pycache__" not in path.parts}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_wheel_built_from_a_git_url_has_every_file_and_runs(desk):
    clone, site = desk.folder / "clone", desk.folder / "site"
    for part in PARTS:
        shutil.copytree(ROOT / part, clone / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        call(*git, *words)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", site]
    call(sys.executable, "-m", "pip", "install", *options, f"git+{clone.as_uri()}")
    assert sources(site / "fadeline") == sources(ROOT)
    environment = os.environ | {"PYTHONPATH": str(site)}
    where = call(sys.executable, "-c", "import fadeline.blocks as b; print(b)", env=environment)
    assert str(site) in where
    assert "no faults" in call(
        sys.executable, "-m", "fadeline.runner", "check", "bursty-loss", env=environment
    )
