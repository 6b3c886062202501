import os
import shutil
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from fadeline.runner.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data: real speech, and files written by other tools."""
    folder = Path(os.environ.get("FADELINE_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        if os.environ.get("FADELINE_REQUIRE_TEST_DATA"):
            pytest.fail(f"no test data at {folder}")
        pytest.skip("needs outside data: see docs/development.md")
    return folder


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keep the tests' models and downloads out of the user's cache. Test workers share one."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FADELINE_CACHE", str(folder))
        yield folder


TOY_GRAPH = """\
vars:
  loss: 0.3
nodes:
  ramp:    {block: toys.py:Ramp}
  front:   {block: toys.py:Tap, in: ramp, label: front}
  channel: {block: erasure, in: front, p: $loss}
  back:    {block: toys.py:Tap, in: channel, label: back}
  lost:    {block: toys.py:Lost, in: back}
"""


class Desk:
    """A working folder with the toy blocks in it, and a model cache of its own."""

    def __init__(self, folder):
        self.folder = folder

    def graph(self, more="", start=TOY_GRAPH):
        """Write the toy graph with more lines after its nodes."""
        path = self.folder / "graph.yaml"
        path.write_text(start + textwrap.dedent(more).replace("+ ", "  "), encoding="utf-8")
        return path

    def log(self):
        """What the toy blocks did since the last look."""
        path = self.folder / "log"
        events = path.read_text().split() if path.exists() else []
        path.unlink(missing_ok=True)
        return events


@pytest.fixture
def desk(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parent / "toys.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOY_LOG", str(tmp_path / "log"))
    monkeypatch.setenv("FADELINE_CACHE", str(tmp_path / "cache"))
    return Desk(tmp_path)


@pytest.fixture
def fadeline():
    """The command line, in this process."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
