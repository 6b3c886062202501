"""Opus through a graph, beside a script that calls libopus itself."""

import ctypes
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from fadeline.blocks.codecs import libopus as api
from fadeline.runner import run

from .measure import Row, timed_in_turn

RATE, FRAME, VOIP = 16000, 320, 2048
GRAPH = """
vars: {corpus: synthetic, loss: 0}
nodes:
  speech:    {block: corpus, source: $corpus, rate: 16000}
  encoder:   {block: opus_encoder, in: speech.audio, bitrate: 24000, complexity: 9}
  channel:   {block: erasure, in: encoder, p: $loss}
  buffer:    {block: jitter_buffer, in: channel}
  decoder:   {block: opus_decoder, in: buffer}
  concealed: {block: concealed, in: decoder}
"""


def by_hand(files: list[Path], losses: list[float]) -> tuple[float, float]:
    """Encode each file once, and decode it at each loss. Return the seconds and the share lost."""
    opus, rng = api.libopus(None).calls, np.random.default_rng(0)
    status, packet = ctypes.c_int(), ctypes.create_string_buffer(4000)
    heard, seconds, lost = (ctypes.c_float * FRAME)(), 0.0, []
    for file in files:
        wave, _ = soundfile.read(file, dtype="float32")
        seconds += len(wave) / RATE
        wave = np.pad(wave, (0, -len(wave) % FRAME))
        encoder, payloads = opus.opus_encoder_create(RATE, 1, VOIP, status), []
        opus.opus_encoder_ctl(encoder, api.SET_BITRATE, 24000)
        opus.opus_encoder_ctl(encoder, api.SET_COMPLEXITY, 9)
        for frame in range(wave.ctypes.data, wave.ctypes.data + wave.nbytes, 4 * FRAME):
            length = opus.opus_encode_float(encoder, frame, FRAME, packet, 4000)
            payloads.append(packet[:length])
        opus.opus_encoder_destroy(encoder)
        for loss in losses:
            decoder = opus.opus_decoder_create(RATE, 1, status)
            lost.append(rng.random(len(payloads)) < loss)
            for payload, is_lost in zip(payloads, lost[-1].tolist(), strict=True):
                arrived = None if is_lost else payload
                opus.opus_decode_float(decoder, arrived, len(payload), heard, FRAME, 0)
            opus.opus_decoder_destroy(decoder)
    return seconds, np.concatenate(lost).mean()


def rows(data: Path) -> Iterator[Row]:
    corpus = data / "speech" / "librispeech-16k"
    files = sorted(path for path in (corpus / "test").rglob("*.*") if path.suffix != ".txt")
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "opus.yaml")
        graph.write_text(GRAPH, "utf-8")
        for job, losses in ("Opus, one point", [0.1]), ("Opus, five", [0, 0.02, 0.05, 0.1, 0.2]):

            def by_graph(losses: list[float] = losses) -> float:
                settings = {"corpus": corpus, "loss": losses}
                results = run(graph, settings, workers=1, progress=False)
                return np.mean([row.value for row in results.rows])

            timings = timed_in_turn(partial(by_hand, files, losses), by_graph)
            (hand_seconds, (seconds, lost)), (our_seconds, concealed) = timings
            agreement = f"{concealed:.1%} and {lost:.1%} concealed, with different noise"
            yield Row(job, "by hand", seconds, "s", our_seconds, hand_seconds, 1 / 1.1, agreement)
