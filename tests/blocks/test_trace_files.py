"""Loss traces as spreadsheets and scripts save them."""

import io

import numpy as np
import pandas
import pytest

from fadeline.blocks import BadInput
from fadeline.blocks.channels import Trace
from fadeline.blocks.channels.traces import read_trace

LOST = [0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1]
WORDS = (0x6B21 - np.array(LOST)).astype("<u2").tobytes()


def table(heading, row):
    """A trace whose rows are formatted from the packet's number n, and its lost and ok digits."""
    rows = (row.format(n=n, lost=x, ok=1 - x, word=bool(x)) for n, x in enumerate(LOST))
    return "\n".join(filter(None, [heading, *rows])) + "\n"


def savetxt(values, **options):
    np.savetxt(text := io.StringIO(), values, **options)
    return text.getvalue()


def losses(folder, content, **options):
    (folder / "t").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_trace(folder / "t", **options).tolist()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (table("Packet lost?", "{lost}"), {}),
        (table("isReceived", "{ok}"), {}),
        (table("received", "{ok}"), {"lost": 0}),
        (table("status (0 = lost)", "{ok}"), {}),
        (table("status", "{ok}"), {"lost": 0}),
        (table("Call 7 of May\n\nlost", "{word}").upper(), {}),
        (table("", "{word}"), {}),
        (table("", "{lost},00"), {}),
        (table("", "{lost}E+00"), {}),
        (table("", '"{lost},0"'), {}),
        (table("lost", "{lost},0"), {}),
        (table("", "{lost},"), {}),
        (table("", "{lost}\n"), {}),
        (table("", "{lost}\r\r"), {}),
        (table("", "{n},{lost}"), {}),
        (table("", "  {n}   {lost}"), {}),
        (table("", "{lost}\t{n}.02"), {}),
        (table("No;Zeit;lost", "{n};{n},02;{lost},0") + ";;\n;;\n", {}),
        (table("#,ok", "{n},{ok}"), {}),
        (table("seq,rx_time,marker,dropped", "{n},{n}.5,1,{lost}"), {}),
        (table("a,b", "{ok},{lost}"), {"column": "B", "lost": 1}),
        (table("lost,received", "0,{ok}"), {"column": 2}),
        (table("", "{ok},{lost}"), {"column": 2}),
        ("".join(f"{(65530 + n) % 65536},{x}\n" for n, x in enumerate(LOST)), {}),
        (pandas.Series(LOST).to_csv(), {}),
        (pandas.DataFrame({"lost": np.array(LOST, bool)}).to_csv(), {}),
        (pandas.DataFrame({"lost": np.array(LOST, float)}).to_csv(sep=";", decimal=","), {}),
        (savetxt(1 - np.array(LOST), header="received"), {}),
        (savetxt(np.reshape(LOST, (3, 4)), fmt="%d"), {"format": "wrapped"}),
        (str(LOST), {}),
        (";".join(f"{x},0" for x in LOST), {}),
        ("lost\n" + " ".join(map(str, LOST)), {}),
        ("01100\n01000\n\n01", {}),
        ("0110 0010\n0001", {}),
        ("0 1 1 0 0 0 1 0\n0 0 0 1", {}),
    ],
)
def test_forms_that_are_clear(tmp_path, content, options):
    assert losses(tmp_path, content, **options) == LOST


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (table("status", "{ok}"), {}, "t:1: the heading 'status' does not say"),
        (table("not lost", "{ok}"), {}, "does not say"),
        (table("received", "{ok}"), {"lost": 1}, "says that 0 is a lost packet"),
        (table("", "{lost},0"), {}, "2 columns.*Set column"),
        (table("", "{lost} {ok} 0"), {}, "format: wrapped"),
        (table("lost up,lost down", "{lost},0"), {}, "one of: lost up, lost down"),
        (table("seq,lost", "{n},{lost}"), {"column": "lots"}, "Did you mean 'lost'"),
        (table("", "{n},{lost}"), {"column": 0}, "from 1 to 2"),
        ("0,5\n1,0\n0,2\n", {}, "Set column"),
        ("lost\n0\n\n1\n0\n", {}, "t:3: a cell is blank"),
        ('lost\n0\n1\n""\n', {}, "t:4: a cell is blank"),
        ("seq,lost\n0,0\n1,\n2,1\n", {}, "t:3: a cell is blank"),
        ("seq,lost\n0,0\n1,1\n2\n", {}, "t:4: a cell is blank"),
        ("0,1,,0", {}, "t:1: a cell is blank"),
        ("0\t1\t\t0", {}, "t:1: a cell is blank"),
        ("0\n#N/A\n1\n", {}, "t:2: '#N/A' is not"),
        ("0\n#DIV/0!\n1\n", {}, "t:2: '#DIV/0!' is not"),
        ("NaN\n0\n1\n", {"lost": 1}, "t:1: 'NaN' is not"),
        ("lost\noops\n0\n1\n", {"lost": 1}, "t:2: 'oops' is not"),
        ("0\n11\n0\n", {}, "t:2: '11' is not"),
        ("0\n1 0\n0\n", {}, "t:2: '1 0' is not"),
        ("lost\n0,00\n0,50\n1,00\n", {}, "t:3: '0,50' is not"),
        ("seq,lost\n1,0\n2,0\n3,0\n7,0\n", {}, "t:5: packet '7' follows packet '3'"),
        (WORDS, {"format": "compact"}, "not compact"),
        (WORDS[:4], {"format": "compact"}, "not compact"),
        (table("", "{lost}"), {"format": "compact"}, "not compact"),
        (WORDS[:-1], {}, "word form.*byte 22"),
        (WORDS[:-1], {"format": "compact"}, "word form"),
        (WORDS, {"lost": 0}, "Leave out lost"),
    ],
)
def test_forms_that_are_not(tmp_path, content, options, message):
    with pytest.raises(BadInput, match=message):
        losses(tmp_path, content, **options)


@pytest.mark.parametrize("rate", [0, 0.01, 0.3, 1])
def test_a_compact_pattern_is_not_taken_for_another_form(tmp_path, rate):
    lost = np.random.default_rng(0).random(800) < rate
    packed = np.packbits(lost, bitorder="little").tobytes()
    assert losses(tmp_path, packed, format="compact") == lost.tolist()


def test_the_block_and_the_command_take_a_column(tmp_path, fadeline):
    (tmp_path / "t").write_text(table("", "1,{lost}"))
    drawn = Trace(file=tmp_path / "t", packet_ms=20, column=2).draw(
        np.array([120]), np.random.default_rng(0)
    )
    assert drawn.sum() == 40
    assert "4 of 12 packets" in fadeline("fit-trace", tmp_path / "t", "--column", 2).stderr


def test_traces_of_other_tools(shared):
    folder = shared / "cases/traces"
    clean = np.loadtxt(folder / "clean.txt", dtype=int)
    assert (clean.sum(), len(clean)) == (13, 200)
    for name in "clean.txt", "decimal-comma.csv", "received.csv", "numbered.csv":
        assert read_trace(folder / name).tolist() == clean.tolist()
    with pytest.raises(BadInput, match="Set column"):
        read_trace(folder / "two-columns.csv")


def test_a_trace_that_is_too_long_is_refused_before_it_is_parsed(tmp_path):
    with pytest.raises(BadInput, match="over the 32 MiB or 5,000,000 lines"):
        losses(tmp_path, b"0\n" * 5_000_001)
    with (tmp_path / "t").open("wb") as file:
        file.truncate((128 << 20) + 1)
    with pytest.raises(BadInput, match="larger than the limit of 134,217,728 bytes"):
        read_trace(tmp_path / "t", "compact")
