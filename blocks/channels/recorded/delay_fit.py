"""The delay model that imitates a recorded network."""

from typing import NamedTuple

import numpy as np
import scipy  # Its parts load on first use, and some of them take a second.


class DelayModel(NamedTuple):
    """A delay of `base` plus an exponential variable of mean `jitter`, both in seconds.

    The Gaussian process under that variable has the autocorrelation exp(-lag / correlation),
    where both are counted in packets.
    """

    base: float
    jitter: float
    correlation: float


def fit_delays(delays: np.ndarray) -> DelayModel:
    """Return the model with the same least and mean delay. One packet at least must arrive."""
    arrived = delays[np.isfinite(delays)]
    base = float(arrived.min())
    jitter = float((arrived - base).mean())
    return DelayModel(base, jitter, _correlation(delays) if jitter > 1e-6 else 0.0)


def _correlation(delays: np.ndarray) -> float:
    """Return the lag at which the autocorrelation of the delays' normal scores falls to 1 / e."""
    arrived = np.isfinite(delays)
    scores = np.zeros(len(delays))
    scores[arrived] = scipy.stats.norm.ppf(
        scipy.stats.rankdata(delays[arrived]) / (arrived.sum() + 1)
    )
    scores[arrived] -= scores[arrived].mean()
    pairs = np.round(_lagged_products(arrived.astype(float)))
    lags = np.flatnonzero(pairs)
    covariance = _lagged_products(scores)[lags] / pairs[lags]
    rho = covariance / covariance[0]
    # The scores sum to 0, so some lag has a negative correlation.
    after = int(np.argmax(rho < 1 / np.e))
    if rho[after] <= 0:
        return float(lags[after - 1])
    around = [after - 1, after]
    return float(np.interp(1, -np.log(rho[around]), lags[around]))


def _lagged_products(values: np.ndarray) -> np.ndarray:
    return scipy.signal.correlate(values, values, method="fft")[len(values) - 1 :]
