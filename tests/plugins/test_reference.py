"""The block reference is grouped by stage, and each entry says what a reader needs."""

import re
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

from fadeline.blocks import Audio, Block, Features, Stream
from fadeline.plugins import Registry, installed
from fadeline.plugins.reference import STAGES, entry_of, groups_of, port_line


def registry(**entries):
    return Registry(EntryPoint(name, value, "fadeline.blocks") for name, value in entries.items())


def built_in_blocks():
    return {name: block for name, block in installed().usable().items() if block.is_built_in()}


def test_the_stages_are_the_registered_packages_in_their_order():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert list(STAGES) == list(project["project"]["entry-points"]["fadeline.blocks"].values())


def test_stages_come_in_the_order_of_the_chain_and_plugins_after_them(desk, monkeypatch):
    monkeypatch.syspath_prepend(desk.folder)
    found = registry(
        channels="toys", metrics="fadeline.blocks.metrics", speech="fadeline.blocks.speech"
    )
    speech, metrics, toys = groups_of(found)
    assert [speech.heading, metrics.heading, toys.heading] == ["Speech", "Metrics", "Plugin toys"]
    assert "corpus" in speech.entries
    assert "fade" in toys.entries


def test_a_plugin_is_described_by_its_docstring_and_takes_no_built_in_block(tmp_path, monkeypatch):
    (tmp_path / "described_plugin.py").write_text(
        '"""These blocks\nare mine.\n\nThis is a detail."""\n'
        "from fadeline.blocks.concealment import Drop\n"
        "class Discard(Drop): ...\n"
        "__all__ = ['Discard', 'Drop']\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    stage, plugin = groups_of(registry(mine="described_plugin", ours="fadeline.blocks.concealment"))
    assert "drop" in stage.entries
    assert (plugin.text, list(plugin.entries)) == ("These blocks are mine.", ["discard"])


def test_a_single_class_is_listed_under_its_module_and_a_broken_one_is_not(desk, monkeypatch):
    monkeypatch.syspath_prepend(desk.folder)
    [group] = groups_of(registry(dim="toys:Fade", lazy="no_such_module:X"))
    assert (group.heading, list(group.entries)) == ("Plugin toys", ["dim"])


def test_the_listing_has_each_block_once_under_its_stage(fadeline):
    groups = {}
    for paragraph in fadeline("blocks").stdout.split("\n\n"):
        heading, *lines = paragraph.splitlines()
        groups[heading] = [line.split()[0] for line in lines]
    assert list(groups)[: len(STAGES)] == list(STAGES.values())
    assert "viterbi" in groups["Channel decoders"]
    assert "low-rate-coder" in groups.pop("Sub-graphs")
    assert sorted(name for names in groups.values() for name in names) == installed().names


def test_the_contents_link_to_every_heading_and_no_two_share_an_anchor(fadeline):
    page = fadeline("blocks", "--markdown").stdout
    headings = re.findall(r"(?m)^###? (.*)", page)
    links = re.findall(r"\[([^]]+)\]\(#([^)]+)\)", page.partition("\n## ")[0])
    assert [text for text, _ in links] == headings
    assert len({anchor for _, anchor in links}) == len(links)
    assert {(name, name) for name in built_in_blocks()} <= set(links)


def test_examples_are_fenced_and_formulas_are_not(fadeline):
    page = fadeline("blocks", "--markdown").stdout
    outside = re.sub(r"(?ms)^```pycon\n>>> .*?^```$", "", page)
    assert outside != page
    assert ">>>" not in outside
    assert "    P_B = p_gb / (p_gb + p_bg)" in outside


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("awgn", "Received or InterleavedReceived or ReceivedSymbols"),
        ("bsc", "Received or InterleavedReceived or SoftBits"),
        ("crc_check", "Bits or SoftBits"),
    ],
)
def test_an_output_that_depends_on_the_input_is_spelt_out(name, output):
    assert port_line(installed().find(name)).endswith(f"→ {output}")


def test_an_output_that_cannot_be_spelt_out_is_described():
    for name, block in built_in_blocks().items():
        ports, text, _ = entry_of(block)
        if ports.endswith("→ Stream"):
            assert "The output" in " ".join(text.split()), name


def test_an_output_that_depends_on_a_required_parameter_stays_a_stream():
    class Either(Block):
        sound: bool

        def output_type(self, declared, inputs):
            return Audio if self.sound else Features

        def process(self, features: Features) -> Stream: ...

    assert port_line(Either) == "features: Features → Stream"


def test_values_are_written_as_in_a_graph_file():
    def row(block, parameter):
        return next(
            row[1:3] for row in entry_of(installed().find(block)).rows if row[0] == parameter
        )

    assert row("convolutional_code", "generators") == ("list of text", "[171, 133]")
    assert row("bec", "p") == ("number ≥ 0, ≤ 1", "")
    assert row("rayleigh", "doppler_hz") == ("number ≥ 0, ≤ 1000000", "")
