"""The forward-backward algorithm over one utterance's candidate lists.

Successive frames form a Markov chain, in which P(X | Y) is eq. 11 of Subramaniam et al.
"""

import numpy as np
from numba import njit
from numba.typed import List

from ..mathematics.lanes import load, store
from .recursions import apply_map, exponents, scratch, shares
from .tables import Tables

PRUNING_PATHS = 4
"""The number of the last frame's candidates from which a list longer than the beam is ranked."""


@njit(cache=True, nogil=True, error_model="numpy")
def posteriors(
    bounds: np.ndarray,
    points: np.ndarray,
    known: np.ndarray,
    tables: Tables,
    lookahead: int,
    beam: int,
) -> np.ndarray:
    """Return each candidate's probability, given the lists up to `lookahead` frames after its own.

    Frame t's candidates are points[bounds[t]:bounds[t + 1]]. `known` is the log of each one's cell
    volume times its channel likelihood. After an empty list the chain starts afresh.
    """
    frames, found = len(bounds) - 1, np.zeros(len(points))
    kept, alphas, moves = List(), List(), List()
    for t in range(frames):
        now = np.arange(bounds[t], bounds[t + 1])
        fresh = t == 0 or bounds[t] == bounds[t - 1]
        before, alpha = (now[:1], np.ones(min(len(now), 1))) if fresh else (kept[-1], alphas[-1])
        if len(now) > beam:
            best = _greatest(alpha, PRUNING_PATHS)
            from_best = _transitions(points, known, before[best], now, tables, fresh)
            now = now[_greatest(_propagate(alpha[best], from_best), beam)]
        move = np.ones((len(before), len(now)))
        if move.size > 1:
            move = _transitions(points, known, before, now, tables, fresh)
        kept.append(now)
        alphas.append(_propagate(alpha, move))
        moves.append(move)

    beta, cut, last_end = np.ones(0), frames - 1, -1
    for t in range(frames - 1, -1, -1):
        # Nothing reaches back across a frame that has one candidate or none.
        if len(kept[t]) <= 1 or (t + 1 < frames and len(kept[t + 1]) == 0):
            cut = t
        end, start = min(t + lookahead, cut), t + 1
        if end != last_end:
            beta, start, last_end = np.ones(len(kept[end])), end, end
        for s in range(start, t, -1):
            beta = _propagate(beta, moves[s].T.copy())
        total = 0.0
        for i in range(len(beta)):
            total += alphas[t][i] * beta[i]
        for i in range(len(beta)):
            found[kept[t][i]] = alphas[t][i] * beta[i] / total
    return found


@njit(cache=True, nogil=True, error_model="numpy")
def _transitions(
    points: np.ndarray,
    known: np.ndarray,
    before: np.ndarray,
    now: np.ndarray,
    tables: Tables,
    fresh: bool,
) -> np.ndarray:
    """Return P(X | Y) times X's channel likelihood, up to a factor.

    There is a row for each Y in `before`, and a column for each X in `now`.
    """
    centre, previous, _, white_means, current, log_weights, log_peaks = tables
    groups, case = log_weights.shape[1], int(fresh)
    white, shift, no_shift = scratch(tables), scratch(tables), scratch(tables)
    log_beta, terms = np.empty_like(log_weights[0]), np.empty_like(log_weights[0])
    white_x = np.empty((len(now), *white.shape), np.float32)
    for j in range(len(now)):
        apply_map(white_x[j], current[case], points[now[j]], centre, True)
    move, best = np.empty((len(before), len(now))), -np.inf
    for i in range(len(before)):
        y = points[before[i]]
        apply_map(white, previous[case], y, centre, True)
        exponents(log_beta, log_weights[case], white, no_shift)
        for g in range(groups):
            store(terms, g, load(log_beta, g))
        largest, total = shares(terms)
        for g in range(groups):
            peaks = load(log_peaks, (case, g)) - (largest + np.log(total))
            store(log_beta, g, load(log_beta, g) + peaks)
        apply_map(shift, white_means[case], y, centre, False)
        for j in range(len(now)):
            exponents(terms, log_beta, white_x[j], shift)
            largest, total = shares(terms)
            move[i, j] = largest + np.log(total) + known[now[j]]
            best = max(best, move[i, j])
    for i in range(len(before)):
        for j in range(len(now)):
            move[i, j] = np.exp(max(move[i, j] - best, -200))  # so that no path dies out
    return move


@njit(cache=True, nogil=True, error_model="numpy")
def _propagate(probabilities: np.ndarray, move: np.ndarray) -> np.ndarray:
    """Return the product of a distribution and a transition matrix, scaled to add up to one."""
    out, total = np.zeros(move.shape[1]), 0.0
    for i in range(move.shape[0]):
        for j in range(move.shape[1]):
            out[j] += probabilities[i] * move[i, j]
            total += probabilities[i] * move[i, j]
    for j in range(len(out)):
        out[j] /= total
    return out


@njit(cache=True, nogil=True)
def _greatest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the places of the `count` greatest values. Numba's own sort is slow to compile."""
    left, places = values.copy(), np.empty(min(count, len(values)), np.int64)
    for n in range(len(places)):
        places[n] = left.argmax()
        left[places[n]] = -1
    return places
