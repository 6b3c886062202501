"""EM steps on pairs of LSF frames, beside scikit-learn in single precision."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from fadeline.blocks.frontend import Lsf
from fadeline.blocks.mixtures import Mixture, successive_pairs
from fadeline.blocks.mixtures.em import em_step
from fadeline.blocks.speech import Corpus

from .measure import MissingPeer, Row, timed

PAIRS, CLUSTERS, STEPS = 100_000, 32, 4


def rows(data: Path) -> Iterator[Row]:
    if not (source := data / "speech/librispeech").is_dir():
        raise MissingPeer(f"no recordings under {source}")
    corpus = Corpus(source=source)
    audio, _ = corpus.process(corpus.catalog().train)
    pairs = successive_pairs(Lsf().process(audio))[:PAIRS]
    colour = np.linalg.cholesky(np.cov(pairs.T))
    columns = np.linalg.solve(colour, (pairs - pairs.mean(axis=0)).T).astype(np.float32)
    points = np.ascontiguousarray(columns.T)
    start = Mixture(
        np.full(CLUSTERS, 1 / CLUSTERS, np.float32),
        np.random.default_rng(0).choice(points, CLUSTERS, replace=False),
        np.tile(np.eye(len(columns), dtype=np.float32), (CLUSTERS, 1, 1)),
    )

    def ours() -> Mixture:
        mixture = start
        for _ in range(STEPS):
            mixture = em_step(columns, mixture)
        return mixture

    def theirs(steps: int) -> GaussianMixture:
        peer = GaussianMixture(
            CLUSTERS,
            max_iter=steps,
            tol=0,
            init_params="random_from_data",
            weights_init=start.weights,
            means_init=start.means,
            precisions_init=start.covariances,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return peer.fit(points)

    our_seconds, mixture = timed(ours)
    peer = theirs(STEPS)
    # A fit also checks its input and ends with one more E step, which are not the job.
    longer, _ = timed(lambda: theirs(1 + STEPS), repeats=2)
    shorter, _ = timed(lambda: theirs(1), repeats=2)
    expected = (peer.weights_, peer.means_, peer.covariances_)
    gap = max(abs(a - b).max() for a, b in zip(mixture, expected, strict=True))
    if not gap < 0.01:
        raise AssertionError(f"the mixtures differ by {gap:.2g}")
    yield Row(
        job=f"EM step, {len(columns)} dimensions, {CLUSTERS} full covariances",
        peer=f"scikit-learn, {peer.means_.dtype}",
        work=STEPS * len(points),
        unit="frames",
        our_seconds=our_seconds,
        peer_seconds=longer - shorter,
        target=3,
        agreement=f"after {STEPS} steps on whitened LSFs, parameters differ by at most {gap:.1g}",
    )
