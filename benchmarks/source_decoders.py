"""The source decoders at one excess erasure a frame, beside their equations in plain NumPy.

Both sides take code points and cell volumes from the same quantizer, and both are timed with them.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from fadeline.blocks.channel_decoders import ErasureDecoder
from fadeline.blocks.channels import Bec
from fadeline.blocks.codes import LinearCode
from fadeline.blocks.frontend import Lsf
from fadeline.blocks.quantizers import GmmQuantizer
from fadeline.blocks.source_decoders import GmmP, Lp, Ml, Mmse
from fadeline.blocks.speech import Corpus
from tests.list_equations import decode

from .measure import MissingPeer, Row, timed_in_turn

DECODERS = {"lp": Lp(), "gmm_p": GmmP(), "ml": Ml(), "mmse": Mmse()}


def rows(data: Path) -> Iterator[Row]:
    if not (source := data / "speech/librispeech").is_dir():
        raise MissingPeer(f"no recordings under {source}")
    corpus, quantizer, rng = Corpus(source=source), GmmQuantizer(), np.random.default_rng(0)
    catalog = corpus.catalog()
    train, test = (Lsf().process(corpus.process(part)[0]) for part in (catalog.train, catalog.test))
    indices = quantizer.process(test, quantizer.fit(train, rng, iter))
    received = Bec(excess=1).process(LinearCode(name="none").process(indices), rng)
    candidates = ErasureDecoder().process(received)

    for rule, block in DECODERS.items():
        jobs = partial(block.process, candidates), partial(decode, candidates, rule)
        (our_seconds, ours), (peer_seconds, theirs) = timed_in_turn(*jobs, repeats=5)
        # Rounding can settle a near tie of ML the other way.
        alike = np.mean(abs(ours.values - theirs).max(axis=1) < 1e-4)
        if not alike > 0.999:
            raise AssertionError(f"{rule} follows the equations on only {alike:.2%} of frames")
        yield Row(
            job=f"Source decoder {rule}, {1e6 * our_seconds / len(ours):.2f} µs a frame",
            peer="the equations in NumPy",
            work=len(ours),
            unit="frames",
            our_seconds=our_seconds,
            peer_seconds=peer_seconds,
            # The predictors have no target but to be faster.
            target=20 if rule in ("ml", "mmse") else 1,
            agreement=f"{alike:.2%} of frames within 0.0001 rad",
        )
