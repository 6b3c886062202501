from importlib.metadata import EntryPoint

import pytest

from fadeline.blocks import BadInput
from fadeline.plugins import Registry, find


def registry(**entries):
    return Registry(EntryPoint(name, value, "fadeline.blocks") for name, value in entries.items())


def test_an_entry_offers_a_module_or_a_class(desk, monkeypatch):
    monkeypatch.syspath_prepend(desk.folder)
    found = registry(toys="toys", dim="toys:Fade", again="toys")
    assert found.find("fade") is found.find("dim")
    assert "metric" not in found.names


def test_a_broken_plugin_breaks_only_its_own_blocks():
    found = registry(bad="no_such_module", lazy="nor_this:X", good="fadeline.blocks.concealment")
    assert found.find("drop").__name__ == "Drop"
    for name, plugin in [("theirs", "bad"), ("lazy", "lazy")]:
        with pytest.raises(BadInput, match=f"plugin '{plugin}' .* is broken"):
            found.find(name)


def test_two_blocks_with_one_name_are_an_error():
    found = registry(ours="fadeline.blocks.concealment", drop="fadeline.blocks.channels:Erasure")
    with pytest.raises(BadInput, match=r"Two blocks are named 'drop'.*Drop.*Erasure"):
        found.find("drop")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("    x = 1 / 0", r"mine\.py:3 is broken: ZeroDivisionError"),
        ("    def (", r"SyntaxError.*line 3"),
        ("    pass", "no process method"),
        ("    def process(self, f) -> Features: ...", "takes 'f', which is neither"),
        ("    def process(self, f: Features): ...", "must be annotated to return"),
        ("    def process(self, f: Features, model) -> Features: ...", "takes 'model'"),
    ],
)
def test_a_faulty_declaration_is_explained(tmp_path, body, message):
    (tmp_path / "mine.py").write_text(f"from fadeline.blocks import *\nclass Mine(Block):\n{body}")
    with pytest.raises(BadInput, match=message):
        find("mine.py:Mine", tmp_path)


def test_two_files_cannot_share_a_neighbours_name(tmp_path):
    for folder in tmp_path / "a", tmp_path / "b":
        folder.mkdir()
        (folder / "own_constants.py").write_text(f"WHERE = '{folder.name}'")
        source = "import own_constants\nfrom fadeline.blocks.concealment import Drop"
        (folder / "mine.py").write_text(source)
    find("a/mine.py:Drop", tmp_path)
    with pytest.raises(BadInput, match="has that name too"):
        find("b/mine.py:Drop", tmp_path)
