"""Viterbi training of whole-word models from transcripts alone."""

from typing import NamedTuple

import numpy as np

from ..block import Progress
from ..streams import Features, Words
from .alignment import align
from .estimation import T, accumulate, grow, maximize, pooled
from .flat_start import first_path, loudness
from .mixtures import Mixtures, scorer
from .topology import SILENCE, Topology


class Model(NamedTuple):
    """A trained recognizer."""

    topology: Topology
    mixtures: Mixtures


def train(
    features: Features, words: Words, states: int, gaussians: int, progress: Progress = iter
) -> Model:
    values, weights = features.values, features.weights
    topology = Topology.flat(np.unique(words.words), states)
    mixtures = pooled(values, weights, len(topology.stay))
    overall = mixtures.variances[0]
    chains = [topology.chain(sentence) for sentence in words.split(words.words)]
    trust = weights.mean(axis=1, dtype=float)
    loud = features.split(loudness(features, mixtures.centre, overall))
    paths = [
        first_path(*each) for each in zip(chains, loud, features.split(trust > 0), strict=True)
    ]
    aligned = np.concatenate(
        [np.where(p < 0, SILENCE, c[p]) for c, p in zip(chains, paths, strict=True)]
    )
    paths = [np.where(p < 0, -1 - p, p) for p in paths]
    most = np.full(len(topology.stay), gaussians)
    most[SILENCE] *= T["sil"]

    for step in progress(range(T["passes"])):
        if step:
            score = scorer(mixtures, values, weights)
            paths = [
                align(topology, chain, score, start, path)
                for chain, start, path in zip(chains, features.offsets[:-1], paths, strict=True)
            ]
            aligned = np.concatenate([c[p] for c, p in zip(chains, paths, strict=True)])
        topology = topology.timed(aligned, T["skip"])
        ramp = np.clip((step - T["grow0"]) / (T["grow1"] - T["grow0"]), 0, 1)
        wanted = np.rint(most**ramp)
        wanted[SILENCE] = max(wanted[SILENCE], T.get("sil0", 1))
        afforded = np.bincount(aligned, trust, len(most)) // T["per"]
        mixtures = grow(mixtures, np.minimum(wanted, afforded))
        for _ in range(T["em"]):
            mixtures = maximize(mixtures, accumulate(mixtures, values, weights, aligned), overall)
    return Model(topology, mixtures)
