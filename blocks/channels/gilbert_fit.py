"""The Gilbert-Elliott channel that best explains a loss trace, by Baum and Welch's algorithm."""

import numba
import numpy as np

from .gilbert import Gilbert

_MOST_STEPS, _TOLERANCE = 2000, 1e-9  # the tolerance is in nats a packet


def fit_gilbert(lost: np.ndarray) -> Gilbert:
    """Return the likeliest of three fits, which start from short, medium and long bursts.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channels.gilbert_fit import fit_gilbert
        >>> lost = np.tile([False] * 40 + [True] * 10, 20)  # gaps of 40 packets, and bursts of 10
        >>> channel = fit_gilbert(lost)
        >>> round(1 / channel.p_gb), round(1 / channel.p_bg)
        (40, 10)
    """
    share = float(lost.mean())
    if share in (0, 1) or len(lost) < 2:
        return Gilbert(p_gb=0, p_bg=1, p_good=share, p_bad=share)
    fits, digits = [], lost.astype(np.uint8)
    for move in (0.5, 0.05, 0.002):
        p = np.array([move * share, move * (1 - share), share / 4, (3 + share) / 4])
        before = -np.inf
        for _ in range(_MOST_STEPS):
            likelihood, p = _step(digits, p)
            if abs(likelihood - before) < _TOLERANCE * len(lost):
                break
            before = likelihood
        fits.append((likelihood, *p.tolist()))
    _, p_gb, p_bg, p_good, p_bad = max(fits)
    if p_good > p_bad:
        p_gb, p_bg, p_good, p_bad = p_bg, p_gb, p_bad, p_good
    return Gilbert(p_gb=p_gb, p_bg=p_bg, p_good=p_good, p_bad=p_bad)


@numba.njit(cache=True, nogil=True)
def _step(lost: np.ndarray, p: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the log likelihood of p = (p_gb, p_bg, p_good, p_bad), and a likelier p."""
    moves = np.array([[1 - p[0], p[0]], [p[1], 1 - p[1]]])
    emits = np.array([[1 - p[2], p[2]], [1 - p[3], p[3]]])
    alpha, scale = np.empty((len(lost), 2)), np.empty(len(lost))
    bad = p[0] / (p[0] + p[1])
    for t in range(len(lost)):
        a, b = (1 - bad) * emits[0, lost[t]], bad * emits[1, lost[t]]
        scale[t] = a + b
        alpha[t, 0], alpha[t, 1] = a / scale[t], b / scale[t]
        bad = alpha[t, 0] * moves[0, 1] + alpha[t, 1] * moves[1, 1]
    moved, emitted = np.full((2, 2), 1e-12), np.full((2, 2), 1e-12)
    beta, ahead = np.ones(2), np.empty(2)
    for t in range(len(lost) - 1, -1, -1):
        for j in range(2):
            emitted[j, lost[t]] += alpha[t, j] * beta[j]
            ahead[j] = emits[j, lost[t]] * beta[j] / scale[t]
        for i in range(2 * (t > 0)):
            beta[i] = moves[i, 0] * ahead[0] + moves[i, 1] * ahead[1]
            for j in range(2):
                moved[i, j] += alpha[t - 1, i] * moves[i, j] * ahead[j]
    # The trace is a loop, as `trace` plays it. So the stationary loss is the trace's own.
    for i in range(2):
        for j in range(2):
            moved[i, j] += alpha[-1, i] * alpha[0, j] * beta[j]
    counts = np.array([moved[0, 1], moved[1, 0], emitted[0, 1], emitted[1, 1]])
    return np.log(scale).sum(), counts / np.concatenate((moved.sum(axis=1), emitted.sum(axis=1)))
