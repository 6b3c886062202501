import itertools
import pickle
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from fadeline.blocks import BadInput
from fadeline.blocks.speech import Corpus

HEADER = "path,split,speaker,text"
PITCHES = itertools.count(501)


def tone(seconds=0.3, rate=8000, amplitude=0.3, hertz=500):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def write(path, wave=None, rate=8000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    wave = tone(rate=rate, hertz=next(PITCHES)) if wave is None else wave
    soundfile.write(path, wave, rate, **options)


def corpus(folder, *rows, header=HEADER, **parameters):
    """A manifest of these rows, with its own tone for each file that is not there yet."""
    for row in rows:
        if not (path := folder / row.split(",")[0]).exists():
            write(path)
    (folder / "manifest.csv").write_text("\n".join([header, *rows]), encoding="utf-8-sig")
    return Corpus(source=folder, **parameters)


def faults(block):
    with pytest.raises(BadInput) as caught:
        block.catalog()
    return caught.value.args


def speakers(items):
    return {item.columns["speaker"] for item in items}


def test_manifest_gives_words_columns_and_sizes_and_keeps_dev_out_of_training(tmp_path):
    rows = ["a.wav,train,ann,One TWO,x", "é b.wav,Test,bo,Zwölf drei,y", "c.wav,dev,cy,a b,z"]
    block = corpus(tmp_path, *rows, header="Path,split,speaker,text,room")
    catalog = block.catalog()
    assert [item.id for item in catalog.train] == ["a.wav"]
    assert catalog.test[0].columns == {"speaker": "bo", "room": "y"}
    assert catalog.test[0].size == pytest.approx(0.3 / 30)
    assert block.process(catalog.test).words.sentences() == [["zwölf", "drei"]]
    assert not catalog.synthetic
    of_the_file = Corpus(source=tmp_path / "manifest.csv").catalog()
    assert of_the_file == replace(catalog, name=f"{catalog.name}/manifest.csv")
    development = Corpus(source=tmp_path, evaluate="dev").catalog()
    assert development.train == catalog.train
    assert speakers(development.test) == {"cy"}


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "tolerance"),
    [
        ("a.WAV", 48000, "PCM_24", 1e-3),
        ("a.wav", 44100, "FLOAT", 1e-3),
        ("a.flac", 16000, "PCM_16", 1e-3),
        ("a.wav", 8000, "ULAW", 1e-2),
    ],
)
def test_any_format_becomes_mono_at_the_rate(tmp_path, name, rate, subtype, tolerance):
    write(tmp_path / name, np.outer(tone(rate=rate), [1.5, 0.5]), rate, subtype=subtype)
    block = corpus(tmp_path, f"{name},test,ann,one two")
    audio = block.process(block.catalog().test).audio
    assert (audio.rate, len(audio)) == (8000, 2400)
    np.testing.assert_allclose(audio.samples[200:-200], tone()[200:-200], atol=tolerance)


def test_every_bad_recording_is_named_at_once(tmp_path):
    write(tmp_path / "nan.wav", np.array([0, np.nan]), subtype="FLOAT")
    for name in "cut.flac", "cut.wav":
        write(tmp_path / name, np.random.default_rng(0).uniform(-1, 1, 40000))
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:30000])
    (tmp_path / "text.wav").write_text("not sound")
    (tmp_path / "bare.raw").write_bytes(bytes(100))
    (tmp_path / "void.wav").touch()
    bad = dict.fromkeys(["nan.wav", "cut.flac"], "test") | {"void.wav": "dev"}
    bad |= dict.fromkeys(["cut.wav", "text.wav", "bare.raw", "gone.wav"], "train")
    block = corpus(tmp_path, "good.wav,test,s,a b", *(f"{n},{s},s,a b" for n, s in bad.items()))
    (tmp_path / "gone.wav").unlink()
    assert sorted(f.split(": ")[0] for f in faults(block)) == sorted(str(tmp_path / n) for n in bad)


def test_a_wav_of_unknown_length_is_not_taken_for_a_cut_one(tmp_path):
    write(tmp_path / "a.wav")
    data = (tmp_path / "a.wav").read_bytes()
    (tmp_path / "a.wav").write_bytes(data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:])
    block = corpus(tmp_path, "a.wav,test,s,a b")
    assert len(block.process(block.catalog().test).audio) == 2400


def test_bad_training_samples_are_named_when_read(tmp_path):
    write(tmp_path / "inf.wav", np.array([0, np.inf]), subtype="FLOAT")
    block = corpus(tmp_path, "inf.wav,train,s,a b", "b.wav,test,s,a b")
    with pytest.raises(BadInput, match=r"inf\.wav.*infinite"):
        block.process(block.catalog().train)


def test_every_bad_row_is_given_its_line(tmp_path):
    rows = ["a.wav,train,s,a", "./a.wav,test,s,a", "b.wav,tset,s,a", "c.wav,test,s,a, b"]
    twice, split, cells, speaker = faults(corpus(tmp_path, *rows, "d.wav,test,,a"))
    assert "csv:3: ./a.wav is listed in test, but line 2 has it in train" in twice
    assert "csv:4: unknown split 'tset'. Did you mean 'test'?" in split
    assert "csv:5: 5 cells" in cells
    assert "csv:6: the speaker is empty" in speaker


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no column named path"),
        (b"path,split,text\n", "no column named speaker"),
        (b"path,split,speaker,text,text\n", "two columns"),
        (b'path,split,speaker,text\na.wav,test,s,"one\nb.wav,test,s,two\n', "csv:2: a quote"),
        (b"path,split,speaker,text\n", "no test recordings"),
        (HEADER.encode("utf-16"), "UTF-8"),
    ],
)
def test_unusable_manifests(tmp_path, content, message):
    (tmp_path / "list.csv").write_bytes(content)
    assert message in faults(Corpus(source=tmp_path / "list.csv"))[0]


def test_a_source_that_is_no_corpus(tmp_path):
    assert "no such file or folder" in faults(Corpus(source=tmp_path / "fssd"))[0]
    assert "holds no corpus" in faults(Corpus(source=tmp_path))[0]


def test_digest_follows_the_content_and_not_the_place(tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    test = "b.wav,test,s,a b"
    first = corpus(here, "a.wav,train,s,a b", test).catalog().digest
    assert Corpus(source=shutil.copytree(here, there)).catalog().digest == first
    write(there / "a.wav", -tone())
    others = [
        Corpus(source=there).catalog().digest,
        corpus(here, "a.wav,train,s,a c", test).catalog().digest,
        corpus(here, "a.wav,dev,s,a b", test).catalog().digest,
    ]
    assert len({first, *others}) == 4


def test_folds_hold_out_each_training_speaker_once(tmp_path):
    corpus(tmp_path, "t.wav,test,t,a b", *(f"{n}.wav,train,s{n % 7},a b" for n in range(14)))
    held = Counter()
    for fold in range(5):
        catalog = Corpus(source=tmp_path, evaluate="dev", fold=fold).catalog()
        assert not speakers(catalog.train) & speakers(catalog.test)
        assert len(catalog.train) + len(catalog.test) == 14
        assert "held out" in catalog.notes[0]
        held.update(speakers(catalog.test))
    assert held == {f"s{n}": 1 for n in range(7)}


def test_folds_that_cannot_be_had(tmp_path):
    a, b = "a.wav,train,s,a", "b.wav,train,t,a"
    assert "two training speakers" in faults(corpus(tmp_path, a, evaluate="dev"))[0]
    assert "fold must be less" in faults(corpus(tmp_path, a, b, evaluate="dev", fold=2))[0]
    own = corpus(tmp_path, a, "b.wav,dev,t,a", evaluate="dev", fold=1)
    assert "fold must be 0" in faults(own)[0]


def test_fsdd_layout(tmp_path):
    folder = tmp_path / "recordings"
    for name in "7_al_4.wav", "8_al_5.WAV", "9_al_9.wav", "0_al_10.wav":
        write(folder / name)
    (folder / "._7_al_4.wav").write_text("what a Mac adds to an archive")
    catalog = Corpus(source=tmp_path, join=False).catalog()
    assert [item.words for item in (*catalog.train, *catalog.test)] == [("zero",), ("seven",)]
    development = Corpus(source=folder, join=False, evaluate="dev").catalog()
    assert [item.words for item in development.test] == [("eight",), ("nine",)]
    write(folder / "7_al_4 copy.wav")
    assert "7_al_4 copy.wav: is not named" in faults(Corpus(source=folder))[0]


def test_librispeech_layout(tmp_path):
    for split, speaker in ("train-clean-100", 1), ("train-other", 2), ("test-clean", 3):
        chapter = tmp_path / split / str(speaker) / "9"
        write(chapter / f"{speaker}-9-0000.flac")
        (chapter / f"{speaker}-9.trans.txt").write_text(f"{speaker}-9-0000 IT'S SO\n")
    catalog = Corpus(source=tmp_path).catalog()
    assert (speakers(catalog.train), speakers(catalog.test)) == ({"1", "2"}, {"3"})
    assert catalog.test[0].words == ("it's", "so")
    (chapter / "3-9-0000.flac").rename(chapter / "3-9-0001.flac")
    write(chapter / "take.flac")
    untranscribed, misnamed, missing = faults(Corpus(source=tmp_path))
    assert "3-9-0001.flac: has no line" in untranscribed
    assert "take.flac: is not named" in misnamed
    assert "trans.txt:1: 3-9-0000 has no sound file" in missing


def test_isolated_words_are_each_used_once_within_speaker_and_split(tmp_path):
    rows = [f"{n}.wav,{'train' if n % 3 else 'test'},s{n % 2},w{n}" for n in range(120)]
    catalog = corpus(tmp_path, *rows).catalog()
    items = [*catalog.train, *catalog.test]
    assert sorted(int(path.stem) for item in items for path, *_ in item.clips) == list(range(120))
    assert {len(item.words) for item in items} == set(range(1, 8))
    assert len({item.id for item in items}) == len(items)
    for item in items:
        numbers = [int(path.stem) for path, *_ in item.clips]
        assert item.words == tuple(f"w{n}" for n in numbers)
        assert {f"s{n % 2}" for n in numbers} == {item.columns["speaker"]}
        assert {n % 3 == 0 for n in numbers} == {item in catalog.test}
    assert "joined" in catalog.notes[0]
    apart = Corpus(source=tmp_path, join=False).catalog()
    assert (len(apart.test), apart.notes) == (40, ())


@pytest.mark.parametrize(
    ("texts", "options", "is_noted"),
    [
        (["a", "b", "c d"], {}, True),
        (["a", "b", ""], {}, True),
        (["a", "b", "c d"], {"join": False}, False),
        (["a", "b c", "d e"], {}, False),
        (["a", "b c", "d e"], {"join": True}, True),
    ],
)
def test_a_note_says_why_recordings_are_not_joined(tmp_path, texts, options, is_noted):
    rows = [f"{n}.wav,test,s,{text}" for n, text in enumerate(texts)]
    catalog = corpus(tmp_path, *rows, **options).catalog()
    assert len(catalog.test) == 3
    assert any(note.startswith("No recordings were joined") for note in catalog.notes) == is_noted


def test_a_note_says_that_the_synthetic_digits_cannot_be_kept_apart():
    assert "join: no does nothing" in Corpus(join=False).catalog().notes[-1]


@pytest.mark.parametrize(("amplitude", "pause", "offset"), [(0.8, 0, 0), (0.01, 16000, 0.05)])
def test_a_string_has_one_level_whatever_the_pauses(tmp_path, amplitude, pause, offset):
    write(tmp_path / "a.wav", np.pad(tone(amplitude=amplitude), pause) + offset, subtype="FLOAT")
    block = corpus(tmp_path, "a.wav,test,s,eins")
    wave = block.process(block.catalog().test).audio.samples
    edge = 1600 + pause
    assert len(wave) == 2400 + 2 * edge
    assert 10 * np.log10(np.mean(wave[edge:-edge] ** 2)) == pytest.approx(-26, abs=0.05)
    assert 10 * np.log10(np.mean(wave[:edge] ** 2)) == pytest.approx(-26 - 44, abs=0.5)


@pytest.mark.parametrize("join", [True, False])
def test_silent_and_empty_recordings_stay_finite(tmp_path, join):
    for length in 0, 1, 4000:
        write(tmp_path / f"{length}.wav", np.zeros(length), 16000)
    block = corpus(tmp_path, *(f"{n}.wav,test,s,a" for n in (0, 1, 4000)), join=join)
    audio, words = block.process(block.catalog().test)
    assert abs(audio.samples).max() < 0.01
    assert len(words) == 3
    assert len(block.process([]).audio) == 0


@pytest.mark.parametrize("source", ["synthetic", "recorded"])
def test_an_item_sounds_the_same_in_any_batch(tmp_path, source):
    rows = [f"{n}.wav,test,s{n % 3},a" for n in range(9)]
    block = Corpus(rate=16000) if source == "synthetic" else corpus(tmp_path, *rows)
    items = block.catalog().test[:3]
    audio = block.process(items).audio
    for item, wave in zip(items, audio.split(audio.samples), strict=True):
        alone = block.process([pickle.loads(pickle.dumps(item))]).audio
        np.testing.assert_array_equal(alone.samples, wave)
        assert item.size == pytest.approx(len(wave) / block.rate / 30, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "files", "tested"), [("fsdd", 2700, 300), ("an4-digits", 204, 285)]
)
def test_real_corpora(shared, name, files, tested):
    catalog = Corpus(source=shared / "speech" / name).catalog()
    assert sum(len(item.clips) for item in (*catalog.train, *catalog.test)) == files
    assert sum(len(item.words) for item in catalog.test) == tested


def test_real_librispeech(shared):
    catalog = Corpus(source=shared / "speech/librispeech").catalog()
    assert (len(speakers(catalog.train)), len(speakers(catalog.test))) == (18, 6)
