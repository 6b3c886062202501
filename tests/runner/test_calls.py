"""The graphs of calls, on real speech."""

import numpy as np
import pytest
import soundfile
from pystoi import stoi

from fadeline.runner import run


def figures(graph, shared, **settings):
    few = {
        "corpus": shared / "speech/librispeech-16k",
        "speech.evaluate": "dev",
        "speech.include": "[dev/*0.flac]",
    }
    rows = run(graph, few | settings, workers=1).rows
    return {(*row.labels.values(), row.metric): row.value for row in rows}


def test_every_protection_conceals_less_and_costs_something(shared):
    found = figures("opus-loss", shared, loss="0,0.1")
    for protection in "fec", "red", "parity", "resend":
        assert found["0.1", protection, "concealed"] < found["0.1", "none", "concealed"]
        assert (
            found["0.1", protection, "delay"] > found["0.1", "none", "delay"] == pytest.approx(26.5)
        )
    for protection in "red", "parity", "resend":
        assert found["0.1", protection, "rate"] > found["0.1", "none", "rate"]
        assert found["0", protection, "stoi"] == found["0", "none", "stoi"]
    assert found["0", "fec", "stoi"] < found["0", "none", "stoi"]


def test_a_real_capture_trades_loss_for_delay(shared):
    found = figures("jitter", shared, trace=shared / "network/rtp/opus-late.pcap")
    buffers = ["20", "40", "80", "160", "320"]
    assert np.all(np.diff([found[buffer, "concealed"] for buffer in buffers]) < 0)
    assert [found[buffer, "delay"] - 26.5 for buffer in buffers] == pytest.approx(
        list(map(int, buffers))
    )


def link(folder, waves, **more):
    for name, wave in enumerate(waves):
        soundfile.write(folder / f"{name}.wav", wave, 8000)
    rows = [f"{name}.wav,test,s,a b" for name in range(len(waves))]
    (folder / "manifest.csv").write_text("\n".join(["path,split,speaker,text", *rows]))
    nodes = {
        "speech": {"block": "corpus", "source": folder},
        "encoder": {"block": "g711_encoder", "in": "speech.audio"},
        "channel": {"block": "erasure", "in": "encoder", "p": 0.2},
        "decoder": {"block": "g711_decoder", "in": "channel"},
    }
    return {"nodes": nodes | more}


def test_a_trace_in_order_goes_on_across_utterances_shards_and_passes(tmp_path):
    (tmp_path / "t").write_text("0" * 2600 + "1" * 1000 + "0" * 2400)
    channel = {
        "block": "trace",
        "in": "encoder",
        "file": tmp_path / "t",
        "packet_ms": 20,
        "in_order": True,
    }
    graph = link(
        tmp_path,
        [np.zeros(160_000)] * 3,
        channel=channel,
        lost={"block": "concealed", "in": "decoder"},
    )
    first, both = (row["value"] for row in run(graph, {"stop.passes": [1, 2]}, workers=1))
    assert (first, both) == pytest.approx((400 / 3000, 1000 / 6000))


@pytest.mark.parametrize("metric", ["stoi", "pesq", "plcmos"])
def test_an_utterance_that_cannot_be_scored_is_counted_and_reported(tmp_path, shared, metric):
    speech, _ = soundfile.read(min((shared / "speech/librispeech/test").rglob("*.flac")))
    score = {"block": metric, "in": {"reference": "speech.audio", "test": "decoder"}}
    wide = {"block": "resample", "in": "decoder", "rate": 16000}
    score = score | {"in": "wide"} if metric == "plcmos" else score
    graph = link(
        tmp_path,
        [speech[:32000], speech[:800], np.zeros(8000), np.zeros(0)],
        score=score,
        wide=wide,
    )
    results = run(graph, {"channel.p": [0, 0.2]}, workers=1, probe="decoder", utterances="0.wav")
    clean, unscored, lossy, _ = (row.value for row in results.rows)
    assert (unscored, clean > lossy) == (0.75, True)
    assert "75 % of the utterances could not be scored" in results.notes[-1]
    if metric == "stoi":
        assert lossy == pytest.approx(
            stoi(speech[:32000], results.probes[0].arrays["samples"], 8000)
        )


def test_pesq_scores_a_recording_with_more_pauses_than_its_code_can_hold(tmp_path):
    pesq = pytest.importorskip("pesq").pesq
    sound = np.random.default_rng(0).integers(-8000, 8000, 2400) / 2**15
    piece = np.tile(np.r_[sound, np.zeros(2400)], 30)  # 18 s, with 30 pauses
    score = {"block": "pesq", "in": {"reference": "speech.audio", "test": "decoder"}}
    graph = link(tmp_path, [np.tile(piece, 4)], score=score)
    results = run(graph, {"channel.p": 0.1}, workers=1, probe="decoder", utterances="0.wav")
    heard = np.split(results.probes[0].arrays["samples"], 4)
    expected = np.mean([pesq(8000, piece, each, "nb") for each in heard])
    assert results.rows[0].value == pytest.approx(expected, abs=1e-3)


def test_the_papers_coder_crosses_the_same_network(shared):
    nodes = {
        "speech": {"block": "corpus", "source": shared / "speech/an4-digits"},
        "lsf": {"block": "lsf", "in": "speech.audio"},
        "quantizer": {"block": "gmm_quantizer", "in": "lsf", "clusters": 4},
        "packets": {"block": "packetize", "in": "quantizer"},
        "protect": {"block": "redundancy", "in": "packets"},
        "channel": {"block": "gilbert", "in": "protect", "loss": 0, "burst_ms": 80},
        "repair": {"block": "repair", "in": "channel"},
        "lists": {"block": "depacketize", "in": "repair"},
        "decoded": {"block": "smoother", "in": "lists"},
        "plain": {"block": "dequantize", "in": "quantizer"},
        "lsd": {"block": "lsd", "in": {"reference": "plain", "test": "decoded"}},
    }
    rows = run({"nodes": nodes}, {"channel.loss": [0, 0.2]}, workers=1).rows
    clean, lossy = (row.value for row in rows if row.metric == "lsd")
    assert clean < 1e-3 < 0.1 < lossy
