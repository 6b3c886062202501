"""The decoders' loops over frames. Each fills in `values[rows]`, in order.

`opens` marks the rows that start an utterance. If the values are LSFs, each estimate is put in
order before the next frame uses it. Equations are those of Subramaniam et al., as the blocks in
`decoders` give them.
"""

import numpy as np
from numba import njit

from ..mathematics.lanes import LANES, exp, filled, greatest, load, max_of, store, sum_of
from ..mathematics.lsf import put_in_order
from .tables import Tables


@njit(cache=True, nogil=True)
def linear_recursion(
    values: np.ndarray,
    rows: np.ndarray,
    opens: np.ndarray,
    a: np.ndarray,
    mean: np.ndarray,
    lsf: bool,
) -> None:
    """Predict each row linearly from the row before it (eq. 6)."""
    for n, t in enumerate(rows):
        for j in range(len(mean)):
            x = mean[j]
            if not opens[n]:
                for k in range(len(mean)):
                    x += a[j, k] * (values[t - 1, k] - mean[k])
            values[t, j] = x
        if lsf:
            put_in_order(values[t : t + 1])


@njit(cache=True, nogil=True, error_model="numpy")
def mixture_recursion(
    values: np.ndarray,
    rows: np.ndarray,
    opens: np.ndarray,
    bounds: np.ndarray,
    points: np.ndarray,
    known: np.ndarray,
    tables: Tables,
    average: bool,
    lsf: bool,
) -> None:
    """Estimate each row by eq. 9 if its list is empty, else by eq. 16 if `average`, or eq. 10.

    Row n's candidates are points[bounds[n]:bounds[n + 1]]. `known` is the log of each one's cell
    volume times its channel likelihood.
    """
    centre, previous, means, white_means, current, log_weights, log_peaks = tables
    d = len(centre)
    mapped, shift, no_shift = scratch(tables), scratch(tables), scratch(tables)
    log_beta, terms = np.empty_like(log_weights[0]), np.empty_like(log_weights[0])
    estimate = np.empty(d)
    for n, t in enumerate(rows):
        # The marginal's tables ignore Y, so any finite row will do for it.
        case, y = (1, values[t]) if opens[n] else (0, values[t - 1])
        apply_map(mapped, previous[case], y, centre, True)
        exponents(log_beta, log_weights[case], mapped, no_shift)
        estimate[:] = 0
        if bounds[n] == bounds[n + 1]:
            apply_map(mapped, means[case], y, centre, False)
            _, total = shares(log_beta)
            for j in range(d):
                for g in range(len(log_beta)):
                    estimate[j] += sum_of(load(log_beta, g) * load(mapped, (g, j)))
        else:
            apply_map(shift, white_means[case], y, centre, False)
            for g in range(len(log_beta)):
                store(log_beta, g, load(log_beta, g) + load(log_peaks, (case, g)))
            best, total = -np.inf, 0.0
            for e in range(bounds[n], bounds[n + 1]):
                apply_map(mapped, current[case], points[e], centre, True)
                exponents(terms, log_beta, mapped, shift)
                largest, density = shares(terms)
                score = largest + np.log(density) + known[e]  # eq. 11
                # The sums are kept relative to the best score so far, so that none underflows.
                if score > best:
                    old, new = np.exp(best - score) if average else 0.0, 1.0
                    best = score
                else:
                    old, new = 1.0, np.exp(score - best) if average else 0.0
                total = old * total + new
                for j in range(d):
                    estimate[j] = old * estimate[j] + new * points[e, j]
        for j in range(d):
            values[t, j] = estimate[j] / total
        if lsf:
            put_in_order(values[t : t + 1])


@njit(inline="always")
def scratch(tables: Tables) -> np.ndarray:
    """Return a vector of zeros for each cluster, (groups, d, LANES)."""
    return np.zeros((tables.log_weights.shape[1], len(tables.centre), LANES), np.float32)


@njit(inline="always")
def apply_map(
    out: np.ndarray, table: np.ndarray, v: np.ndarray, centre: np.ndarray, is_triangular: bool
) -> None:
    """Set out = (v - centre, 1) @ table. A triangular table makes out_j from v_0 to v_j alone."""
    for g in range(len(out)):
        for j in range(len(v)):
            total = load(table, (g, len(v), j))
            for k in range(j + 1 if is_triangular else len(v)):
                total += (v[k] - centre[k]) * load(table, (g, k, j))
            store(out, (g, j), total)


@njit(inline="always")
def exponents(out: np.ndarray, peaks: np.ndarray, white: np.ndarray, shift: np.ndarray) -> None:
    """Write each cluster's log peak, less half the squared length of its vector white + shift."""
    for g in range(len(out)):
        square = filled(0.0)
        for j in range(white.shape[1]):
            z = load(white, (g, j)) + load(shift, (g, j))
            square += z * z
        store(out, g, load(peaks, g) - 0.5 * square)


@njit(inline="always")
def shares(logs: np.ndarray) -> tuple[float, float]:
    """Turn logs into terms relative to the largest. Return the largest log and the terms' sum."""
    tops, totals = load(logs, 0), filled(0.0)
    for g in range(1, len(logs)):
        tops = greatest(tops, load(logs, g))
    largest = max_of(tops)
    for g in range(len(logs)):
        store(logs, g, exp(load(logs, g) - largest))
        totals += load(logs, g)
    return largest, float(sum_of(totals))
