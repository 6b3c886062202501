"""The pretrained recognizers, beside plain transformers."""

import json
import shutil

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from fadeline.blocks import Audio, BadInput, calls, extras
from fadeline.blocks.codecs import OpusDecoder, OpusEncoder
from fadeline.blocks.pretrained import AdaptedRecognizer, PretrainedRecognizer
from fadeline.blocks.pretrained.weights import AdapterWeights
from fadeline.blocks.pretrained.windows import windows
from fadeline.graphs import load
from fadeline.plugins import check_block

WHISPER, WAV2VEC2 = "openai/whisper-tiny.en", "facebook/wav2vec2-base-960h"
EXACT = {"precision": "float32", "device": "cpu"}


@pytest.fixture(scope="module")
def speech(shared):
    files = sorted((shared / "speech/librispeech-16k/dev").rglob("*.flac"))
    waves = sorted((soundfile.read(file, dtype="float32")[0] for file in files), key=len)
    return Audio.of("abc", waves[8:11], 16000)


def noise(*lengths):
    rng = np.random.default_rng(0)
    return Audio.of(list(map(str, lengths)), [rng.normal(0, 0.1, n) for n in lengths], 16000)


def in_bursts(audio):
    return audio.lose(audio.position // 1280 % 5 == 2)


def by_transformers(name, wave, **options):
    import transformers

    processor = transformers.AutoProcessor.from_pretrained(name)
    inputs = processor(wave, sampling_rate=16000, return_tensors="pt")
    if "whisper" in str(name):
        model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
        tokens = model.generate(inputs.input_features, **options)[0]
        return processor.decode(tokens, skip_special_tokens=True).strip()
    logits = transformers.AutoModelForCTC.from_pretrained(name)(inputs.input_values).logits
    text = processor.decode(logits[0].argmax(-1))
    return text.replace("<s>", "").replace("</s>", "").replace("<unk>", "").strip()


@pytest.mark.parametrize(
    ("name", "language"),
    [
        (WAV2VEC2, None),
        (WHISPER, None),
        ("openai/whisper-tiny", None),
        ("openai/whisper-tiny", "de"),
    ],
)
def test_a_real_model_says_what_transformers_does(hub, speech, name, language):
    one = speech.utterance(0)
    heard = PretrainedRecognizer(model=name, language=language, **EXACT).process(one)
    options = {"language": language} if language else {}
    assert heard.texts() == [by_transformers(name, one.samples.copy(), **options)]
    assert len(heard) > 3


@pytest.mark.parametrize(
    ("kind", "more"),
    [
        ("Hubert", {}),
        ("WavLM", {}),
        ("Wav2Vec2", {"do_stable_layer_norm": True, "feat_extract_norm": "layer"}),
        ("Wav2Vec2", {"add_adapter": True, "num_adapter_layers": 1}),
    ],
)
def test_each_kind_of_ctc_model_is_heard_masked_and_adapted(small_ctc, kind, more):
    import torch
    import transformers

    folder, clean = small_ctc(kind, **more), noise(16000)
    lossy = in_bursts(clean)
    plain = PretrainedRecognizer(model=folder, **EXACT)
    assert plain.process(lossy).texts() == [by_transformers(folder, lossy.samples.copy())]

    # transformers' own masking puts its vector for masked frames there, which is zero here.
    model = transformers.AutoModelForCTC.from_pretrained(folder).requires_grad_(False)
    model.base_model.masked_spec_embed.zero_()
    processor = transformers.AutoProcessor.from_pretrained(folder)
    values = processor(lossy.samples.copy(), sampling_rate=16000, return_tensors="pt").input_values
    masked = torch.tensor(lossy.missing[200::320][:49])[None]
    logits = model.lm_head(model.base_model(values, mask_time_indices=masked)[0])[0]
    expected = processor.decode(logits.argmax(-1))
    for special in "<s>", "</s>", "<unk>":
        expected = expected.replace(special, "")
    heard = PretrainedRecognizer(model=folder, masked=True, **EXACT).process(lossy).texts()
    assert heard == [expected.strip()] != plain.process(lossy).texts()

    learner = AdaptedRecognizer(model=folder, effort=0.01, **EXACT)
    weights = learner.fit(lossy, clean, np.random.default_rng(0), iter)
    assert weights.arrays["correction.weight"].any()
    assert learner.process(clean, weights).texts() == plain.process(clean).texts()


def test_the_blocks_keep_the_contract(small_ctc):
    folder = small_ctc()
    check_block(PretrainedRecognizer(model=folder, masked=True))
    clean = noise(9000, 20000, 12000)
    learner = AdaptedRecognizer(model=folder, effort=0.02)
    check_block(learner, lossy_training=True, audio=in_bursts(clean), clean=clean)


@pytest.mark.parametrize("family", ["ctc", "whisper"])
def test_an_adapter_learns_and_changes_nothing_without_loss(hub, small_ctc, speech, family):
    import torch

    from fadeline.blocks.pretrained.adapter import Adapter

    clean, is_ctc = speech.utterance(0), family == "ctc"
    learner = AdaptedRecognizer(
        model=small_ctc() if is_ctc else WHISPER, effort=0.1 if is_ctc else 0.01
    )
    lossy, network = in_bursts(clean), learner._network
    trained = Adapter.of(learner.fit(lossy, clean, np.random.default_rng(0), iter))
    target = network.target(clean.samples, None)

    def distance(adapter, audio):
        with torch.no_grad(), adapter.applied(network.model, audio.missing):
            return network.distance(network.front(audio.samples), target)

    assert distance(trained, lossy) < distance(Adapter.new(network.model.config), lossy)
    assert distance(trained, clean) == network.distance(network.front(clean.samples), target)


def test_any_rate_and_length(hub, speech):
    block = PretrainedRecognizer(model=WHISPER)
    expected = block.process(speech).words.tolist()
    waves = [soxr.resample(wave, 16000, 44100) for wave in speech.split(speech.samples)]
    assert block.process(Audio.of(speech.ids, waves, 44100)).words.tolist() == expected
    # Each utterance lies in another window.
    pause = np.zeros(28 * 44100)
    long = Audio.of("a", [np.concatenate([waves[0], pause, waves[1], pause, waves[2]])], 44100)
    heard = block.process(long).words.tolist()
    assert len(set(heard) & set(expected)) > 0.85 * len(set(expected))


@given(st.integers(0, 200_000), st.integers(0, 99))
def test_windows_cover_the_speech_and_are_short_enough(length, seed):
    wave = np.random.default_rng(seed).normal(size=length)
    parts = [wave[part] for part in windows(wave, wave > 2, 2)]
    assert np.array_equal(np.concatenate(parts), wave)
    assert max(map(len, parts)) <= 32000


def test_a_cut_falls_in_a_pause_and_not_in_a_loss():
    wave, lost = np.ones(60_000), np.zeros(60_000, bool)
    wave[34_000:38_000], wave[42_000:47_000], lost[42_000:47_000] = 0.1, 0, True
    assert 34_000 < windows(wave, lost, 3)[0].stop < 38_000


@pytest.mark.parametrize("name", [WHISPER, WAV2VEC2])
def test_nothing_is_heard_in_silence_or_total_loss(hub, name):
    coded = OpusDecoder().process(OpusEncoder().process(Audio.of("a", [np.zeros(32000)], 16000)))
    audio = Audio.of("abcd", [coded.samples, [], np.ones(300), np.ones(16000)], 16000)
    audio = audio.replace(missing=audio.spread(np.arange(4) == 3))
    assert len(PretrainedRecognizer(model=name, masked=True).process(audio)) == 0


def test_whisper_cannot_repeat_itself_without_end(hub, monkeypatch):
    block = PretrainedRecognizer(model=WHISPER, language="en")
    settings = block._network.model.generation_config
    monkeypatch.setattr(settings, "suppress_tokens", [settings.eos_token_id])
    assert len(block._network.target(noise(32000).samples, "en").decoded) == 2 + 8 + 2 * 8 - 1


def test_masked_does_nothing_for_whisper_and_says_so(hub, speech):
    lossy = in_bursts(speech.utterance(0))
    plain, masked = (PretrainedRecognizer(model=WHISPER, masked=m) for m in (False, True))
    assert plain.process(lossy).texts() == masked.process(lossy).texts()
    assert "masked does nothing" in masked.notes(None, [])[-1]


def check(block):
    block.layout({"audio": {}})
    return block.pinned_copy()


def test_the_revision_is_pinned(hub):
    pinned = check(PretrainedRecognizer(model=WHISPER))
    assert (len(pinned.revision), pinned.pinned_copy()) == (40, pinned)
    assert "auto" not in (pinned.device, pinned.precision)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "no/such/folder"}, "is no folder, and could not be fetched"),
        ({"model": WHISPER, "revision": "0" * 40}, "at revision 0000.*could not be fetched"),
        ({"model": WHISPER, "language": "de"}, "multilingual"),
        ({"model": "openai/whisper-tiny", "language": "deu"}, "Choose from: af, am"),
    ],
)
def test_a_model_that_cannot_be_had(hub, options, message):
    with pytest.raises(BadInput, match=message):
        check(PretrainedRecognizer(**options))


def test_a_folder_that_is_not_a_whole_recognizer(small_ctc, tmp_path):
    with pytest.raises(BadInput, match=r"no readable config\.json"):
        check(PretrainedRecognizer(model=tmp_path))
    headless, whole = small_ctc(head="Model"), small_ctc()
    with pytest.raises(BadInput, match="of the kind Wav2Vec2Model"):
        check(PretrainedRecognizer(model=headless))
    shutil.copy(whole / "config.json", headless)
    with pytest.raises(BadInput, match="lack lm_head"):
        PretrainedRecognizer(model=headless).process(noise(9000))
    (whole / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(BadInput, match="cannot be loaded"):
        PretrainedRecognizer(model=whole).process(noise(9000))
    (headless / "vocab.json").unlink()
    with pytest.raises(BadInput, match="no vocabulary"):
        check(PretrainedRecognizer(model=headless))
    (whole / "model.safetensors").unlink()
    with pytest.raises(BadInput, match=r"no model\.safetensors"):
        check(PretrainedRecognizer(model=whole))


def test_a_models_own_code_is_never_run(small_ctc, tmp_path):
    folder = small_ctc()
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = ["AutoConfig", "AutoModelForCTC", "AutoFeatureExtractor"]
    for name in "config.json", "preprocessor_config.json":
        own = {"auto_map": dict.fromkeys(classes, "own.Own")}
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | own))
    assert len(PretrainedRecognizer(model=folder).process(noise(9000)))
    assert not (tmp_path / "ran").exists()


def test_a_missing_extra_is_named_by_check(fadeline, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    result = fadeline("check", "call")
    assert result.exit_code == 2
    assert "needs torch. In Fadeline's folder, run: pip install '.[neural]'" in result.stderr


def test_an_adapter_with_no_channel_on_in_training_is_refused_by_check(monkeypatch):
    monkeypatch.setattr(AdaptedRecognizer, "layout", lambda *_: {})
    best = {"receiver": "best", "loss": 0.1}
    for train in "{}", "{channel: off}", "{encoder.bitrate: 12000}":
        with pytest.raises(BadInput, match=r"Give it train: \{channel: on\}"):
            load("call", best | {"heard.train": train})
    load("call", best | {"heard.train": "{channel: [on, off]}"})


def test_a_saved_adapter_is_whole_and_for_its_own_model(small_ctc, tmp_path):
    folder, clean, file = small_ctc(), noise(20000), tmp_path / "adapter"
    learner = AdaptedRecognizer(model=folder, effort=0.05)
    with pytest.raises(BadInput, match="Switch the channel on"):
        calls.fit(learner, {"audio": clean, "clean": clean})
    weights = learner.fit(in_bursts(clean), clean, np.random.default_rng(0), iter)
    file.write_bytes(weights.to_bytes())
    assert AdapterWeights.load(file).digest == weights.digest
    check(PretrainedRecognizer(model=folder, adapter=shutil.copy(file, folder / "a.safetensors")))
    with pytest.raises(BadInput, match="from before the channel"):
        calls.fit(learner, {"audio": in_bursts(clean), "clean": in_bursts(clean)})
    with pytest.raises(BadInput, match="the adapter is for"):
        check(PretrainedRecognizer(model=small_ctc(seed=1), adapter=file))
    for damaged in b"", weights.to_bytes()[:-9], weights.to_bytes()[:-4] + b"1234":
        file.write_bytes(damaged)
        with pytest.raises(BadInput, match="no adapter, or is damaged"):
            AdapterWeights.load(file)
