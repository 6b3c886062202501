"""The sweep of `call` once it is trained, beside a script that loops over the same conditions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fadeline.blocks.channels import Gilbert
from fadeline.blocks.codecs import OpusDecoder, OpusEncoder
from fadeline.blocks.speech import Corpus
from fadeline.runner import run

from .measure import Row, empty_cache, forget_transcripts, timed
from .pretrained import RATE, WAV2VEC2, by_transformers, heard_by, word_errors

MINUTES, LOSSES = 1.5, (0, 0.05, 0.1, 0.2)
CONCEALMENT = {"silence": "silence", "plc": "plc", "masked": "plc", "best": "plc"}


def by_script(source: Path) -> tuple[float, float]:
    """Return the seconds of speech heard at all points, and the errors with no loss.

    The script encodes once, and does not pay for masking or an adapter.
    """
    corpus, recognize = Corpus(source=source, rate=RATE, minutes=MINUTES), by_transformers(WAV2VEC2)
    audio, said = corpus.process(corpus.catalog().test)
    sent, errors = OpusEncoder(bitrate=16000).process(audio), []
    for loss in LOSSES:
        arrived = Gilbert(loss=loss, burst_ms=80).process(sent, np.random.default_rng(0))
        for conceal in CONCEALMENT.values():
            decoded = OpusDecoder(conceal=conceal).process(arrived)
            errors.append(word_errors(said, heard_by(recognize, decoded)))
    return len(errors) * len(audio) / RATE, errors[0]


def rows(data: Path) -> Iterator[Row]:
    source = data / "speech" / "librispeech-16k"
    # An adapter costs the same to apply however long it has learnt.
    settings = {"corpus": source, "speech.minutes": MINUTES, "heard.effort": 0.01}

    def by_graph(**more: object) -> float:
        return run("call", settings | more, workers=1, progress=False).rows[0].value

    with empty_cache() as cache:
        by_graph(loss=0, receiver="best")
        forget_transcripts(cache)
        our_seconds, ours = timed(by_graph, repeats=1)
    peer_seconds, (seconds, theirs) = timed(lambda: by_script(source), repeats=1)
    errors = f"{ours:.2f} % and {theirs:.2f} % errors with no loss"
    yield Row(
        "The sweep of call", "transformers", seconds, "s", our_seconds, peer_seconds, 3, errors
    )
