"""Removing the drift between a sender's clock and a receiver's from measured delays."""

import numpy as np
import scipy  # Its parts load on first use, and some of them take a second.

_WINDOWS = 40
_SHORTEST = 10.0  # seconds
_MOST_DRIFT = 1e-3  # A steeper rise is a queue that fills.


def without_drift(sent: np.ndarray, delays: np.ndarray) -> tuple[np.ndarray, float]:
    """Return finite delays less their drift and above their least, and the drift."""
    drift = _drift(sent - sent[0], delays - delays.min())
    level = delays - drift * sent
    return level - level.min(), drift


def _drift(sent: np.ndarray, delays: np.ndarray) -> float:
    """Return the slope of the delays' lower envelope, or 0 unless that is straight and gentle.

    The envelope is the line that lies under the least delay of every window and is highest on
    average. Queues only add delay, so they do not move it while they sometimes empty.
    """
    if len(sent) < _WINDOWS or sent[-1] < _SHORTEST:
        return 0.0
    windows = np.array_split(np.arange(len(sent)), _WINDOWS)
    lowest = [window[delays[window].argmin()] for window in windows]
    points, least = np.column_stack([sent[lowest] / sent[-1], np.ones(_WINDOWS)]), delays[lowest]
    line = scipy.optimize.linprog(
        -points.mean(axis=0), A_ub=points, b_ub=least, bounds=(None, None)
    )
    if not line.success:
        return 0.0
    rise = float(line.x[0])
    # A change of route or a standing queue also tilts the line, but then seldom touches it.
    touches = least - points @ line.x <= abs(rise) / 10
    is_straight = touches.mean() >= 0.5 or touches.reshape(4, -1).any(axis=1).all()
    drift = rise / float(sent[-1])
    return drift if is_straight and abs(drift) <= _MOST_DRIFT else 0.0
