"""LSFs of order 10 from sound in memory, beside pysptk's lpc and lpc2lsp."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fadeline.blocks import Audio
from fadeline.blocks.frontend import Lsf
from fadeline.blocks.speech import Corpus
from tests.blocks.test_frontend_lsf import import_pysptk

from .measure import MissingPeer, Row, timed

TOLERANCE = 1e-3
WINDOW = 200


def librispeech(data: Path) -> tuple[Audio, Audio]:
    """Training and development speech."""
    folder = data / "speech/librispeech"
    if not folder.is_dir():
        raise MissingPeer(f"no recordings under {folder}")
    corpus = Corpus(source=folder, evaluate="dev")
    catalog = corpus.catalog()
    return corpus.process(catalog.train).audio, corpus.process(catalog.test).audio


def rows(data: Path) -> Iterator[Row]:
    pysptk = import_pysptk()
    _, audio = librispeech(data)
    # pysptk refuses digital silence, and its lpc has no lag window or white noise.
    frames = np.vstack(
        [w[: len(w) // WINDOW * WINDOW].reshape(-1, WINDOW) for w in audio.split(audio.samples)]
    )
    frames = frames[frames.any(axis=1)]
    sound = Audio.of(["all"], [frames.ravel()], audio.rate)
    block, taper = Lsf(lag_window_hz=0, white_noise=0), 32768 * np.hamming(WINDOW)
    our_seconds, ours = timed(lambda: block.process(sound).values)
    peer_seconds, theirs = timed(lambda: pysptk.lpc2lsp(pysptk.lpc(frames * taper, 10))[:, 1:], 1)
    # pysptk searches a grid, and so passes over zeros that lie close together.
    alike = np.mean(abs(ours - theirs).max(axis=1) < TOLERANCE)
    if not alike > 0.98:
        raise AssertionError(f"only {alike:.1%} of frames have the LSFs that pysptk finds")
    yield Row(
        job="LSFs of order 10 from audio",
        peer="pysptk",
        work=len(ours),
        unit="frames",
        our_seconds=our_seconds,
        peer_seconds=peer_seconds,
        target=30,
        agreement=f"within {TOLERANCE:g} rad on {alike:.2%} of {len(ours):,} frames",
    )
