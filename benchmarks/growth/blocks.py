"""Every block's milliseconds for a minute of speech, in batches of four shapes."""

import contextlib
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from fadeline.blocks import Features, Source, Stream
from fadeline.plugins import installed
from fadeline.plugins.contract import accepted
from tests.plugins.test_contract import NEEDED, special_inputs

from ..measure import timed

SHAPES = {"A shard": (1, 12), "Ten times that": (10, 120), "One of 10 min": (20, 1)}
SHAPES["20,000 of 30 ms"] = 20, 20_000
"""Half minutes, and the utterances that they are cut into."""


def table(data: Path) -> Iterator[list[str]]:
    yield ["Block", *SHAPES]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("trace").write_text("0011000101")
        for name, kind in installed().usable().items():
            if issubclass(kind, Source) or name.endswith("_recognizer"):
                continue  # `shapes` times the corpus, and `pretrained` these recognizers.
            streams, process = accepted(kind(**NEEDED.get(name, {})), special_inputs(name))
            seconds, row = _seconds(streams), [name]
            for halves, utterances in SHAPES.values():
                copies = round(30 * halves / seconds)
                batch = {port: _recut(s, copies, utterances) for port, s in streams.items()}
                row.append(f"{60_000 * timed(partial(process, batch))[0] / copies / seconds:.2f}")
            yield row


def _seconds(streams: dict[str, Stream]) -> float:
    first = next(iter(streams.values()))
    return len(first) * getattr(first, "period", 0.4)  # a word's length


def _recut(stream: Stream, copies: int, utterances: int) -> Stream:
    whole = type(stream).join([stream] * copies)
    offsets = np.linspace(0, len(whole), utterances + 1).astype(np.int64)
    cut = whole.replace(ids=("u",) * utterances, offsets=offsets)
    if hasattr(stream, "inner"):
        return cut.replace(inner=_recut(stream.inner, copies, utterances))
    return cut.replace(numbers=cut.position) if isinstance(cut, Features) else cut
