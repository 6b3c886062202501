"""Scores, search and alignment, each against a slow and obvious twin."""

import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from fadeline.blocks.recognition.alignment import align
from fadeline.blocks.recognition.estimation import accumulate
from fadeline.blocks.recognition.mixtures import Mixtures, scorer
from fadeline.blocks.recognition.search import search
from fadeline.blocks.recognition.topology import Topology

seeds = st.integers(0, 10**6)


def random_topology(rng, words, states):
    flat = Topology.flat(np.array(list("abcdef"[:words])), states)
    aligned = np.repeat(np.arange(len(flat.stay)), rng.integers(1, 6, len(flat.stay)))
    return flat.timed(aligned, skip=0.3)


def random_mixtures(rng, sizes, width):
    shares = np.concatenate([rng.dirichlet(np.ones(size)) for size in sizes])
    shape = len(shares), width
    means, variances = 1000 + rng.normal(size=shape), rng.uniform(0.2, 2, shape)
    return Mixtures(np.cumsum([0, *sizes]), shares, means, variances, np.full(width, 1000, "f"))


def table(scores):
    return lambda rows, states: np.ascontiguousarray(scores[rows][:, states], np.float32)


def moves(topology, penalty, state):
    """(next state, log probability, the word entered), where state None is the start."""
    n = topology.states
    if state is not None:
        yield state, topology.stay[state], []
        if state % n:
            yield state + 1, topology.leave[state], []
            if (state + 1) % n:
                yield state + 2, topology.skip[state], []
            return
    leaving = 0 if state is None else topology.leave[state]
    if state != 0:
        yield 0, leaving, []
    for w, word in enumerate(topology.vocabulary):
        yield 1 + w * n, leaving - penalty, [word]


def all_paths(topology, scores, penalty):
    """(log probability, words, states) of every path that ends at the end of a word or silence."""
    paths = [(0.0, [], [None])]
    for b in scores:
        paths = [
            (total + cost + b[state], words + word, [*states, state])
            for total, words, states in paths
            for state, cost, word in moves(topology, penalty, states[-1])
        ]
    return [
        (total + topology.leave[states[-1]], words, states[1:])
        for total, words, states in paths
        if states[-1] % topology.states == 0
    ]


@given(seeds, st.integers(1, 4))
def test_search_finds_the_best_of_all_paths(seed, states):
    rng = np.random.default_rng(seed)
    penalty = rng.uniform(-2, 3)
    topology = random_topology(rng, 2, states)
    offsets = np.cumsum([0, *rng.integers(0, 7, 4)])
    scores = rng.normal(0, 4, (offsets[-1], len(topology.stay))).astype("f")
    best = [
        max(all_paths(topology, part.astype(float), penalty))[1] if len(part) else []
        for part in np.split(scores, offsets[1:-1])
    ]
    assert search(topology, table(scores), offsets, penalty) == best


@given(seeds, st.integers(1, 3), st.sampled_from(["", "a", "ba", "aa"]))
def test_alignment_finds_the_best_path_with_the_words_given(seed, states, sentence):
    rng = np.random.default_rng(seed)
    topology = random_topology(rng, 2, states)
    scores = rng.normal(0, 4, (9, len(topology.stay))).astype("f")
    paths = all_paths(topology, scores[2:].astype(float), 0)
    best = max(path for path in paths if path[1] == list(sentence))
    chain = topology.chain(np.array(list(sentence), str))
    assert chain[align(topology, chain, table(scores), 2, np.zeros(7, int))].tolist() == best[2]


def test_a_band_around_a_rough_guide_finds_the_exact_alignment():
    rng = np.random.default_rng(0)
    topology = random_topology(rng, 6, 4)
    chain = topology.chain(rng.choice(topology.vocabulary, 200))
    truth = np.repeat(np.arange(len(chain)), rng.integers(2, 5, len(chain)))
    scores = rng.normal(size=(len(truth), len(topology.stay)))
    scores[np.arange(len(truth)), chain[truth]] += 4
    guide = np.arange(len(truth)) * len(chain) // len(truth)
    exact = align(topology, chain, table(scores), 0, guide, reach=len(chain))
    assert np.mean(exact == truth) > 0.9
    assert np.array_equal(align(topology, chain, table(scores), 0, guide, reach=30), exact)
    with pytest.raises(ValueError, match="no path"):
        align(topology, chain, table(scores), 0, guide[:50])


@pytest.mark.parametrize("seed", range(3))
def test_recognition_agrees_with_hmmlearn(seed):
    rng = np.random.default_rng(seed)
    topology = random_topology(rng, 4, 5)
    n = len(topology.stay)
    mixtures = random_mixtures(rng, [3] * n, 6)
    hmm = GMMHMM(n, 3, covariance_type="diag")
    hmm.weights_ = mixtures.shares.reshape(n, 3)
    hmm.means_, hmm.covars_ = mixtures.means.reshape(n, 3, 6), mixtures.variances.reshape(n, 3, 6)
    # A penalty of log 4 makes the four words' entries sum to one, but silence is a fifth way
    # out of a word. So every move is halved, and a last, unusable state takes up the rest.
    transitions = np.zeros((n + 1, n + 1))
    for row, state in enumerate([*range(n), None]):
        for to, cost, _ in moves(topology, np.log(4), state):
            transitions[row, to] = np.exp(cost) / 2
    transitions[:, n] = 1 - transitions.sum(axis=1)
    hmm.n_components, hmm.startprob_, hmm.transmat_ = n + 1, transitions[n], transitions
    hmm.weights_ = np.concatenate([hmm.weights_, hmm.weights_[:1]])
    hmm.means_ = np.concatenate([hmm.means_, np.zeros((1, 3, 6))])
    hmm.covars_ = np.concatenate([hmm.covars_, np.ones((1, 3, 6))])

    # hmmlearn may stop anywhere, so the utterance ends in a long stretch of clear silence.
    states = np.repeat(topology.chain(rng.choice(topology.vocabulary, 60)), 3)
    values = mixtures.means[3 * states] + rng.normal(0, 1.5, (len(states), 6))
    values = np.concatenate([values, np.tile(mixtures.means[:3], (20, 1))]).astype("f")
    path = hmm.predict(values.astype(float))
    entered = path[(np.diff(path, prepend=-1) != 0) & (path % 5 == 1)]
    score = scorer(mixtures, values, np.ones((len(values), 1), "f"))
    (heard,) = search(topology, score, np.array([0, len(values)]), np.log(4))
    assert path[-1] == 0 and len(heard) > 30
    assert heard == topology.vocabulary[entered // 5].tolist()


def weighted_frames(rng, columns):
    values = (1000 + rng.normal(0, 2, (40, 5))).astype("f")
    weights = (rng.random((40, 5)) * (rng.random((40, 5)) < 0.8)).astype("f")[:, columns]
    weights[0] = 0
    return values, weights


def log_densities(mixtures, values):
    """(frames, gaussians, width)."""
    return norm.logpdf(values[:, None].astype(float), mixtures.means, np.sqrt(mixtures.variances))


@pytest.mark.parametrize("weighting", ["per-feature", "per-frame"])
@pytest.mark.parametrize("columns", [[0], [0, 1, 2, 3, 4], [0, 1, 1, 2, 2]])
def test_scores_are_equations_4_and_5(weighting, columns):
    rng = np.random.default_rng(1)
    mixtures = random_mixtures(rng, [7, 1, 3, 2], 5)
    values, gamma = weighted_frames(rng, columns)
    inside = gamma if weighting == "per-feature" else gamma > 0
    each = np.log(mixtures.shares) + (inside[:, None] * log_densities(mixtures, values)).sum(axis=2)
    b = np.stack([logsumexp(own, axis=1) for own in np.split(each, [7, 8, 11], axis=1)], axis=1)
    if weighting == "per-frame":
        b *= gamma.mean(axis=1, keepdims=True)
    score = scorer(mixtures, np.where(gamma > 0, values, np.nan), gamma, weighting)
    assert score(slice(0, 40), np.arange(4)) == pytest.approx(b, abs=1e-4)
    assert score(slice(5, 9), np.array([3, 0])) == pytest.approx(b[5:9, [3, 0]], abs=1e-4)


def test_the_e_step_weights_each_feature():
    rng = np.random.default_rng(2)
    mixtures = random_mixtures(rng, [3, 2, 2], 5)
    values, gamma = weighted_frames(rng, [0, 1, 2, 3, 4])
    aligned = rng.integers(0, 2, 40)
    each = mixtures.shares * np.exp((gamma[:, None] * log_densities(mixtures, values)).sum(axis=2))
    each *= aligned[:, None] == np.repeat([0, 1, 2], [3, 2, 2])
    posteriors, x = each / each.sum(axis=1, keepdims=True), values - 1000
    expected = posteriors.T @ np.hstack([gamma * x**2, gamma * x, gamma, np.ones((40, 1))])
    assert accumulate(mixtures, values, gamma, aligned) == pytest.approx(expected, abs=1e-3)
