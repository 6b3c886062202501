"""The report, as a browser shows it."""

import base64
import csv
import html
import io
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from rapidfuzz.distance import Levenshtein

from fadeline.blocks import BadInput
from fadeline.blocks.speech.htk import read_htk
from fadeline.runner import report, run

HOSTILE = "</title><img src=x onerror=alert(1)> $a_$ {{7*7}} ../\x1b[2J"
INSPECT = """<pre id=found></pre><iframe src=out/report.html style="border: 0" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const right = e => e.getBoundingClientRect().right;
  const facts = {
    heading: page.querySelector('h1').textContent,
    opening: all('.measured, #findings p, .note').map(e => e.textContent),
    widths: all('img').map(image => image.naturalWidth),
    links: all('[src], [href]').map(e => (e.src || e.href).slice(0, 5)),
    downloads: Object.fromEntries(all('[download]').map(e => [e.download, e.href])),
    cells: all('.results td').map(cell => cell.innerText),
    nodes: all('#nodes tr > th:first-child').map(cell => cell.textContent),
    words: all('#words td').map(cell => cell.textContent),
    errors: all('.alignment .error').map(e => [...e.children].map(word => word.textContent)),
    sounds: all('#sounds figure').map(f => [f.innerText.trim(), f.lastChild.src]),
    command: page.getElementById('command').textContent,
    graph: page.getElementById('graph').textContent,
  };

  const paused = [], clips = all('audio');
  clips.forEach((clip, n) => clip.pause = () => paused.push(n));
  clips[1]?.dispatchEvent(new Event('play'));
  facts.paused = paused;

  this.style.width = '390px';
  for (const box of all('.wide')) box.scrollLeft = 1e4;
  facts.narrow = {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    scrolled: all('.wide').some(box => box.scrollLeft > 0 && box.querySelector('table')),
    row_names: all('.results th:first-child').map(e => e.getBoundingClientRect().left),
    // An SVG's natural size has 4/3 of a pixel for each point.
    pixels_a_point: all('img').map(image => 4 / 3 * image.width / image.naturalWidth),
  };

  // A4 with margins of 1 cm is 718 pixels wide.
  this.style.width = '718px';
  for (const rule of page.styleSheets[0].cssRules) if (rule.media) rule.media.mediaText = 'all';
  facts.printed_width = Math.max(...all('td, th, img, pre').map(right));
  found.textContent = encodeURIComponent(JSON.stringify(facts))"></iframe>"""


@pytest.fixture
def browse(desk):
    """What headless Chromium finds in out/report.html."""

    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not program:
        (pytest.fail if "FADELINE_REQUIRE_TEST_DATA" in os.environ else pytest.skip)("no Chromium")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update --hide-scrollbars"
    flags += " --allow-file-access-from-files" + " --no-sandbox" * (os.geteuid() == 0)

    def look():
        page = desk.folder / "inspect.html"
        page.write_text(INSPECT)
        command = [program, *flags.split(), f"--user-data-dir={desk.folder}/profile", page.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
        return json.loads(unquote(dom.split('<pre id="found">')[1].split("</pre>")[0]))

    return look


def downloaded(address):
    return base64.b64decode(address.partition(",")[2])


def texts(name):
    parts = ElementTree.parse(f"out/figures/{name}.svg").getroot().itertext()
    return " ".join(" ".join(parts).split())


def test_the_report_of_a_shipped_graph(browse, fadeline, cache, monkeypatch):
    monkeypatch.setenv("FADELINE_CACHE", str(cache))
    options = ["--set", "loss=0,0.6", "--set", "receiver=drop,rho", "--set", "stop.passes=1"]
    options += ["--baseline", "drop", "--workers", 1, "--format", "csv"]
    printed = fadeline("run", "independent-loss", *options, "--out", "out", "--probe", "all").stdout
    assert Path("out/results.csv").read_text() == printed

    page = browse()
    assert page["heading"].endswith("(synthetic speech)")
    assert re.fullmatch(
        r"Measured on .*synthe.* words in .* synthetic voices.*", page["opening"][0]
    )
    assert "ρ-WVR [rho] leads" in page["opening"][1]
    assert "overlap prove nothing" in page["opening"][2]
    assert len(page["widths"]) == 5 and min(page["widths"]) > 0
    assert set(page["links"]) == {"data:"}
    assert page["cells"][1].split()[-1] == "38.76"
    assert page["nodes"][:3] == ["speech", "plp", "channel"]
    assert "Bernard and Alwan, Table 3a, on Aurora-2" in texts("beside-the-paper")
    assert re.search(r"plp, [\d.]+ ms .* share of frames erased: 0\.(59|60?)", texts("diagram"))
    assert "channel (erasure): missing frames" in texts("utterance")
    assert "conceal (repeat): weights" in texts("utterance")
    for name in ("word-errors", "curves-accuracy.difference", "diagram", "utterance"):
        assert "Synthetic speech" in texts(name)
        for file in (f"{name}.svg", f"{name}.pdf"):
            assert downloaded(page["downloads"][file]) == Path("out/figures", file).read_bytes()
        assert Path(f"out/figures/{name}.pdf").read_bytes().startswith(b"%PDF")

    (folder,) = Path("out/probes/loss=0.6,receiver=rho").iterdir()
    said, heard = ((folder / f"{e}.txt").read_text().strip() for e in ("speech.words", "heard"))
    assert page["words"] == [said, heard]
    sent, arrived = (np.load(folder / f"{edge}.npz") for edge in ("plp", "channel"))
    assert (arrived["values"] == sent["values"] * ~arrived["missing"][:, None]).all()

    Path("graph.yaml").write_bytes(downloaded(page["downloads"]["graph.yaml"]))
    assert Path("graph.yaml").read_text("utf-8") == page["graph"]
    again = shlex.split(page["command"])[1:]
    assert fadeline(*again, "--workers", 1, "--format", "csv").stdout == printed
    assert Path("repeated/results.csv").read_text() == printed


def test_the_report_names_its_speech_and_marks_word_errors(browse, shared, cache, monkeypatch):
    monkeypatch.setenv("FADELINE_CACHE", str(cache))
    corpus = shared / "speech/an4-digits"
    settings = {"corpus": corpus, "loss": 0.95, "receiver": "drop", "stop.passes": 1}
    run("independent-loss", settings, workers=1, out="out")
    with open(corpus / "manifest.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "test"]
    words, speakers = sum(len(r["text"].split()) for r in rows), {r["speaker"] for r in rows}
    page = browse()
    assert page["opening"][0] == (
        f"Measured on the test split of an4-digits: {words} words in {len(rows)} utterances by "
        f"{len(speakers)} speakers, none of them in the training split."
    )
    assert "synthetic" not in page["graph"]
    said, heard = (text.split() for text in page["words"])
    assert len(page["errors"]) == Levenshtein.distance(said, heard) > 0


def test_wide_results_fit_a_telephone_and_a_printed_page(desk, browse):
    long = "a-receiver-whose-name-goes-on-and-on-without-any-space" * 2
    losses = [round(0.0123 * n, 4) for n in range(1, 25)]
    more = f"sweep: {{case: {{{long}: {{}}, b: {{back.gain: 2}}}}, loss: {losses}}}\ntitle: {long}"
    run(desk.graph(more), workers=1, out="out", baseline="b")
    page = browse()
    narrow = page["narrow"]
    assert (narrow["overflow"], narrow["scrolled"]) == (0, True)
    assert min(narrow["row_names"]) >= 0
    assert min(narrow["pixels_a_point"]) > 0.99
    assert len(page["cells"]) == 3 * len(losses)
    assert page["printed_width"] <= 718


def test_decoders_play_side_by_side(browse):
    settings = {"excess": 3, "decoder": "lp,mmse", "quantizer.clusters": 2}
    run("listening", settings, workers=1, out="out")
    page = browse()
    captions, sources = zip(*page["sounds"], strict=True)
    decoded = [f"Decoded: sound, at excess=3, decoder={decoder}" for decoder in ("lp", "mmse")]
    assert captions == ("Original: speech.audio", *decoded)
    assert page["paused"] == [0, 2]
    files = list(map(downloaded, sources))
    assert set(files) == {path.read_bytes() for path in Path("out").rglob("*.wav")}
    original, lp, mmse = (soundfile.read(io.BytesIO(file))[0] for file in files)
    assert 0 < np.var(mmse - original) < np.var(lp - original)


def test_users_text_stays_text(desk, browse):
    graph = {
        "title": HOSTILE,
        "nodes": {
            "ramp": {"block": "toys.py:Ramp"},
            "</td>$_$": {"block": "erasure", "in": "ramp", "p": 0},
            "=a/b": {"block": "toys.py:Lost", "in": "</td>$_$"},
        },
        "sweep": {"case": {"..": {}, HOSTILE: {"</td>$_$.p": 0.5}}},
        "labels": {"..": HOSTILE, "=a/b": "<script>$x$"},
    }
    results = run(graph, workers=1, out="out", probe="all")
    page = browse()
    assert page["heading"] == HOSTILE.replace("\x1b", "\\x1b")
    assert set(page["links"]) == {"data:"}
    assert page["nodes"][1] == "</td>$_$"
    assert "$a_$ {{7*7}}" in texts("curves-=a%2Fb")
    assert {len(path.parts) for path in Path().rglob("*.npz")} == {5}
    assert "'=a/b" in Path("out/results.csv").read_text()
    assert "\x1b" not in repr(results)


@pytest.mark.parametrize(
    "more",
    ["", "sweep: {loss: [0]}", "sweep: {loss: [0, 1], back.gain: [1, 2], back.count: [1, 2]}"],
)
def test_a_later_report_needs_no_plugin(desk, more):
    first = run(desk.graph(more), workers=1, out="out", by="speaker")
    Path("toys.py").unlink()
    later = report("out", to="elsewhere")
    assert list(later) == list(first)
    assert Path("elsewhere/report.html").read_text() == Path("out/report.html").read_text()


def test_a_new_report_leaves_nothing_of_the_last_but_the_users_own_files(desk):
    path = desk.graph("sweep: {loss: [0.1, 0.2]}")
    run(path, workers=1, out="out", baseline="0.1", probe="all")
    Path("out/figures/mine.pdf").touch()
    run(path, workers=1, out="out")
    left = {path.stem for path in Path("out").glob("*/**/*.*")}
    assert left == {"curves-lost", "diagram", "utterance", "mine"}


def test_results_are_printed_though_the_report_cannot_be_written(desk, fadeline):
    Path("out/report.html").mkdir(parents=True)
    result = fadeline("run", desk.graph(), "--workers", 1, "--out", "out")
    assert (result.exit_code, "lost" in result.stdout, "--to" in result.stderr) == (1, True, True)


@pytest.mark.parametrize("name", ["results.csv", "report.html", "figures/curves-lost.pdf"])
def test_a_users_file_is_never_overwritten(desk, name):
    path, mine = desk.graph(), Path("mine", name)
    mine.parent.mkdir(parents=True)
    mine.write_text("my own")
    with pytest.raises(BadInput, match=f"would overwrite {name}"):
        run(path, workers=1, out="mine")
    assert not desk.log()
    run(path, workers=1, out="out")
    with pytest.raises(BadInput, match="would overwrite"):
        report("out", to="mine")
    Path("out", name).write_text("my notes")
    with pytest.raises(BadInput, match="changed since"):
        report("out")
    assert (mine.read_text(), Path("out", name).read_text()) == ("my own", "my notes")


def test_a_report_keeps_the_probes_and_a_folder_of_format_1_is_fadelines_own(desk):
    run(desk.graph(), workers=1, out="out", probe="all")
    probes = {path: path.read_bytes() for path in Path("out/probes").rglob("*.npz")}
    listing = Path("out/.written")
    listing.write_text("\n".join(line.split("\t")[0] for line in listing.read_text().splitlines()))
    for _ in range(2):
        report("out", by="speaker")
        assert (
            probes == {path: path.read_bytes() for path in Path("out/probes").rglob("*.npz")} != {}
        )
    assert Path("out/results.csv").read_text().startswith("speaker,")
    run(desk.graph(), workers=1, out="out", probe="back")
    assert [path.name for path in Path("out/probes").rglob("*.npz")] == ["back.npz"]


def test_export_does_not_choose_a_point_by_itself(desk, fadeline):
    path = desk.graph("sweep: {loss: [0, 1], back.gain: [1, 2]}")
    result = fadeline("export", path, "channel", "htk")
    assert (result.exit_code, "--point loss=1,back.gain=2" in result.stderr) == (2, True)
    assert fadeline("export", path, "channel", "htk", "--point", "loss=0").exit_code == 0
    assert read_htk(Path("htk/test/4.htk")).values.min() == 5


def test_a_link_of_random_bits_shows_its_wrong_frames(desk):
    settings = {"code": "7-4", "snr_db": 0, "decoder": "hard", "stop.frames": 1}
    results = run("block-codes", settings, workers=1, out="out")
    assert "Measured on" in repr(results) and "utterance" not in repr(results)
    assert "ber (bit_errors): wrong bits" in texts("utterance")
    assert "share of bits erased" in texts("diagram")
    assert "share of frames erased" in texts("diagram")


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": 0.7},
        {"channel.p": 0.7},
        {"gain": "3,4"},
        {"gain": 3, "case": "b"},
        {"back.gain": 5, "loss": "0.1,0.9"},
    ],
)
def test_the_printed_graph_and_command_repeat_the_run(desk, fadeline, settings):
    start = Path(desk.graph()).read_text().replace("label: back}", "label: back, gain: $gain}")
    more = "+ mean: {block: toys.py:Mean, in: back}\nsweep: {case: {a: {}, b: {front.gain: 2}}}"
    path = desk.graph(more, start.replace("vars:", "vars:\n  gain: 1"))
    options = [word for pair in settings.items() for word in ("--set", "{}={}".format(*pair))]
    fadeline("run", path, *options, "--workers", 1, "--seed", 3, "--out", "out")
    page = Path("out/report.html").read_text("utf-8")
    command, graph = (
        html.unescape(re.search(f'(?s)<pre id="{name}">(.*?)</pre>', page)[1])
        for name in ("command", "graph")
    )
    Path("graph.yaml").write_text(graph)
    fadeline(*shlex.split(command)[1:], "--workers", 1)
    assert Path("repeated/results.csv").read_text() == Path("out/results.csv").read_text()
    if "loss" in settings:
        assert "loss: 0.3" not in graph


def test_the_printed_command_keeps_the_utterance_and_a_label_with_a_comma(desk, fadeline):
    path = desk.graph('sweep: {case: {"a, plain": {}, b: {loss: 0.5}}}')
    chosen = {"case": "a, plain"}
    first = run(path, workers=1, out="out", baseline=chosen, point=chosen, utterances="7")
    page = Path("out/report.html").read_text("utf-8")
    command = html.unescape(re.search('(?s)<pre id="command">(.*?)</pre>', page)[1])
    assert fadeline(*shlex.split(command)[1:], "--workers", 1).exit_code == 0
    assert list(report("repeated")) == list(first)
    drawn = (Path(folder, "figures/utterance.svg").read_text() for folder in ("out", "repeated"))
    assert len(set(drawn)) == 1
