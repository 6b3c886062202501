import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from fadeline.blocks import Audio, BadInput
from fadeline.blocks.frontend import Fbank, Mfcc, Plp
from fadeline.blocks.frontend.framing import frame_starts

every_block = pytest.mark.parametrize("block", [Plp(), Mfcc(), Fbank()], ids=lambda b: b.kind)
SECOND = np.arange(8000) / 8000


def batch(*waves, rate=8000):
    return Audio.of([str(n) for n in range(len(waves))], waves, rate)


def noise(samples, level=0.1, seed=0):
    return np.random.default_rng(seed).normal(0, level, samples)


@pytest.mark.parametrize(
    ("kind", "name", "tolerance"), [(Plp, "plp", 2e-5), (Mfcc, "fea", 5e-4), (Fbank, "fbank", 1e-4)]
)
def test_static_features_are_htks(shared, kind, name, tolerance):
    path = shared / "formats/htk/test.wav"
    wave, rate = soundfile.read(path)
    block = kind(preemphasis=0, remove_dc=False, low_hz=0, high_hz=8000, floor_db=-200)
    data = path.with_name(f"test.wav.{name}_htk.1").read_bytes()
    frames, period = np.frombuffer(data, ">i4", 2)
    expected = np.frombuffer(data, ">f4", offset=12).reshape(frames, -1)[:, : block.width]
    features = block.process(batch(wave, rate=rate))
    assert features.period == pytest.approx(period * 1e-7)
    np.testing.assert_allclose(features.values, expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize("remove_dc", [False, True])
def test_filter_bank_against_a_plain_transcription(remove_dc):
    """Covers what HTK's files do not: pre-emphasis, the mean, and a band with inner edges."""
    wave = noise(1000) + 0.2
    edges = np.linspace(np.log1p(310 / 700), np.log1p(3400 / 700), 12)
    bins = np.arange(11, 109)  # 310 and 3400 Hz are nearest to bins 10 and 109
    where = np.log1p(bins * 8000 / 256 / 700)
    expected = []
    for start in range(0, 1000 - 240 + 1, 160):
        x = 32768 * wave[start : start + 240]
        x -= remove_dc * x.mean()
        x = (x - 0.9 * np.r_[x[0], x[:-1]]) * np.hamming(240)
        power = abs(np.fft.fft(x, 256)[bins]) ** 2
        expected.append([power @ np.interp(where, edges[c : c + 3], [0, 1, 0]) for c in range(10)])
    band = {"channels": 10, "low_hz": 310, "high_hz": 3400}
    block = Fbank(period_ms=20, window_ms=30, preemphasis=0.9, remove_dc=remove_dc, **band)
    np.testing.assert_allclose(block.process(batch(wave)).values, np.log(expected), atol=1e-4)


@pytest.mark.parametrize("kind", [Plp, Mfcc])
def test_lifter_scales_all_but_c0(kind):
    plain, raised = (kind(lifter=n).process(batch(noise(800))).values for n in (0, 30))
    gain = np.r_[1 + 15 * np.sin(np.pi * np.arange(1, 13) / 30), 1]
    np.testing.assert_allclose(raised, plain * gain, rtol=1e-5)


@given(st.lists(st.integers(0, 900), max_size=6), st.integers(2, 300), st.floats(1, 400))
def test_frames_fill_their_utterance_and_stay_inside_it(lengths, window, step):
    edges = np.cumsum([0, *lengths])
    starts, offsets = frame_starts(edges, window, step)
    for u, length in enumerate(lengths):
        own = starts[offsets[u] : offsets[u + 1]] - edges[u]
        assert np.all(own + window <= length)
        assert len(own) * step + window > length - 1e-6
        np.testing.assert_allclose(own, step * np.arange(len(own)), atol=0.5001)


@every_block
def test_an_utterance_does_not_depend_on_its_batch(block):
    lengths = [0, 199, 200, 279, 280, 800_000, 1, 5000]
    waves = [noise(n, level=3.0**-u, seed=u) for u, n in enumerate(lengths)]
    together = block.process(batch(*waves))
    assert together.lengths.tolist() == [0, 0, 1, 1, 2, 9998, 0, 61]
    for wave, values in zip(waves, together.split(together.values), strict=True):
        np.testing.assert_allclose(block.process(batch(wave)).values, values, atol=2e-4)


@every_block
def test_empty_batch(block):
    assert block.process(batch()).values.shape == (0, block.width)


@every_block
@pytest.mark.parametrize("rate", [4000, 8000, 11025, 16000, 44100, 96000])
def test_any_rate_gives_the_promised_layout_without_drift(block, rate):
    features = block.process(batch(noise(10 * rate), rate=rate))
    assert features.layout() == block.layout({"audio": {"rate": rate}}) == block.layout({})
    assert len(features) == 998
    assert np.isfinite(features.values).all()


@pytest.mark.parametrize(
    "block", [Plp(), Plp(order=23, compression=1, preemphasis=0, remove_dc=False, floor_db=-200)]
)
def test_plp_of_extreme_sounds_is_the_cepstrum_of_a_stable_model(block):
    tone = np.sin(2 * np.pi * 1000 * SECOND)
    sounds = [0 * tone, 0 * tone + 1, tone, np.sign(tone), 1e-30 * tone, 1.0 * (SECOND == 0.5)]
    values = block.model_copy(update={"lifter": 0}).process(batch(*sounds)).values
    assert np.isfinite(values).all()
    assert np.all(abs(values[:, :-1]) < block.order / np.arange(1, 13))


@pytest.mark.parametrize("hz", [300, 1000, 3000])
@pytest.mark.parametrize("gain", [0.5, 100], ids=["pure", "clipped"])
def test_a_tone_peaks_in_its_own_channel(hz, gain):
    tone = np.clip(gain * np.sin(2 * np.pi * hz * SECOND), -1, 1)
    block = Fbank(preemphasis=0)
    values = block.process(batch(tone)).values
    assert np.isfinite(values).all()
    assert np.all(values.argmax(axis=1) == abs(block.points(8000)[1:-1] - hz).argmin())


@every_block
def test_a_constant_is_silence(block):
    constant, silence = (block.process(batch(np.full(800, level))).values for level in (0.7, 0))
    assert np.isfinite(silence).all()
    np.testing.assert_array_equal(constant, silence)


def test_digital_silence_looks_like_noise_at_the_floor():
    hiss = batch(noise(400_000, level=10 ** (-70 / 20)))
    mean_energy = np.exp(Fbank(floor_db=-200).process(hiss).values).mean(axis=0)
    silence = Fbank(floor_db=-70).process(batch(np.zeros(200))).values[0]
    np.testing.assert_allclose(silence, np.log(mean_energy), atol=0.1)


def test_ten_minutes_need_little_more_memory_than_their_features():
    audio = batch(noise(600 * 8000))
    Plp().process(batch(noise(200)))
    tracemalloc.start()
    features = Plp().process(audio)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < features.values.nbytes + 8e6


@pytest.mark.parametrize(
    ("block", "rate", "message"),
    [
        (Plp(high_hz=8000), 8000, "high_hz must be at most 4000.* is 8000"),
        (Mfcc(low_hz=4000), 8000, "low_hz must be below 4000"),
        (Fbank(channels=200), 8000, "of 200 channels hold none"),
        (Plp(window_ms=1), 1000, "window_ms must span at least two samples"),
    ],
)
def test_settings_that_do_not_fit_the_rate_are_refused(block, rate, message):
    with pytest.raises(BadInput, match=message):
        block.layout({"audio": {"rate": rate}})
    with pytest.raises(BadInput, match=message):
        block.process(batch(noise(800), rate=rate))


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (Fbank, {"low_hz": 300, "high_hz": 300}, "high_hz must be above low_hz"),
        (Mfcc, {"channels": 12}, "cepstra must be less than channels"),
        (Plp, {"channels": 11}, "order must be at most channels"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(kind, settings, message):
    with pytest.raises(ValidationError, match=message):
        kind(**settings)
