"""Lost frames and their derivatives, estimated from both sides and weighted by what is known."""

from typing import NamedTuple

import numba
import numpy as np
from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..mathematics.derivatives import layout_with_derivatives, slope_taps, with_derivatives
from ..streams import Features
from .receivers import autocorrelation

LAGS = 60


class Statistics(NamedTuple):
    """The mean and the autocorrelation that each feature has in training."""

    mean: np.ndarray
    rho: np.ndarray


class Reconstruct(Block):
    """Estimate features and their derivatives from the nearest frames that arrived, on both sides.

    It replaces both a concealer and `deltas`. Each feature is taken as a Gaussian process with the
    autocorrelation that it has in training. A value, or a slope or acceleration as `deltas` would
    have found it, becomes its conditional mean. Its weight is the share of its variance that the
    frames explain, and derivatives are then scaled back up towards their variance in training. Away
    from any loss, the result is that of `deltas`.

    The method is Fadeline's own. It extends the weighting by autocorrelation (ρ-WVR) of Bernard and
    Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
    """

    width: int = Field(
        2, ge=1, le=10, description="The number of frames on each side that a derivative uses."
    )

    fit_ignores = ("width",)

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_with_derivatives(inputs["features"], order=2)

    def fit(self, features: Features) -> Statistics:
        mean = ~features.missing @ features.values.astype(float) / max((~features.missing).sum(), 1)
        return Statistics(mean, _positive_definite(autocorrelation(features, LAGS)))

    def process(self, features: Features, model: Statistics) -> Features:
        slope = slope_taps(self.width)
        taps = [np.pad([1], 2 * self.width), np.pad(slope, self.width), np.convolve(slope, slope)]
        features = features.lose(features.weights.max(axis=1) == 0)
        plain = with_derivatives(features, self.width, order=2, rule="received")
        shape = len(features), 3, features.width
        values, weights = (array.reshape(shape).copy() for array in (plain.values, plain.weights))
        centred = (features.values - model.mean).astype(np.float32)
        between, towards, variances = _covariances(model.rho, np.array(taps))
        near = _condition(
            centred,
            features.missing,
            features.offsets,
            between,
            towards,
            variances,
            values,
            weights,
        )
        values[near, 0] += model.mean.astype(np.float32)
        # A conditional mean varies less than the derivatives that the recognizer learnt from.
        values[near, 1:] /= np.sqrt(weights[near, 1:].clip(0.2))
        trust = features.weights.mean(axis=1)
        trust = (trust[features.last_received()] + trust[features.next_received()]) / 2
        weights[near] *= trust[near, None, None]
        flat = plain.values.shape
        return plain.replace(values=values.reshape(flat), weights=weights.reshape(flat))


def _positive_definite(rho: np.ndarray) -> np.ndarray:
    """Return ρ tapered to zero, with enough white noise added to make its spectrum positive."""
    rho = rho * (1 - (np.arange(LAGS + 1) / LAGS) ** 4)[:, None]
    rho[1:] /= 1 + (1e-3 - np.fft.hfft(rho, 1024, axis=0).min(axis=0)).clip(0)
    return rho


def _covariances(rho: np.ndarray, taps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the covariances that `_condition` needs.

    They are those of two frames, by lag; those of each filter's output with a frame, by lag; and
    the variance of each filter's output.
    """
    places = np.arange(taps.shape[1]) - taps.shape[1] // 2
    lags = np.arange(-LAGS - places[-1], LAGS + places[-1] + 1)
    towards = np.einsum("oj,ljk->lok", taps, rho.take(abs(lags[:, None] - places), 0, mode="clip"))
    variances = np.einsum("oi,oj,ijk->ok", taps, taps, rho[abs(places[:, None] - places)])
    between, towards = rho.astype(np.float32), towards.astype(np.float32, order="C")
    return between, towards, np.maximum(variances, 1e-6).astype(np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _condition(
    x: np.ndarray,
    missing: np.ndarray,
    offsets: np.ndarray,
    between: np.ndarray,
    towards: np.ndarray,
    variances: np.ndarray,
    means: np.ndarray,
    explained: np.ndarray,
) -> np.ndarray:
    """Write the means and weights of the frames that have a loss within reach, and mark them.

    The n frames used fill the first n rows of a Cholesky factorization. The three outputs and the
    data come as four more rows, which it whitens on the way.
    """
    width, middle, f = x.shape[1], len(towards) // 2, np.float32
    reach = middle - LAGS
    a = np.empty((2 * reach + 5, 2 * reach + 1, width), np.float32)
    near, arrived = np.zeros(len(x), np.bool_), np.empty(len(x), np.int64)
    for u in range(len(offsets) - 1):
        count = passed = 0
        for t in range(offsets[u], offsets[u + 1]):
            arrived[count] = t
            count += not missing[t]
        for t in range(offsets[u], offsets[u + 1] * (count > 0)):
            used = arrived[max(passed - reach, 0) : min(passed + reach + (not missing[t]), count)]
            passed, n = passed + (not missing[t]), len(used)
            for s in range(max(t - reach, offsets[u]), min(t + reach + 1, offsets[u + 1])):
                near[t] |= missing[s]
            if not near[t]:
                continue
            for j in range(n):
                lag = min(max(used[j] - t + middle, 0), 2 * middle)
                for i in range(j, n + 4):
                    if i < n:
                        row = between[min(used[i] - used[j], LAGS)]
                    else:
                        row = towards[lag, i - n] if i < n + 3 else x[used[j]]
                    for k in range(width):
                        a[i, j, k] = row[k]
                    for earlier in range(j):
                        for k in range(width):
                            a[i, j, k] -= a[i, earlier, k] * a[j, earlier, k]
                for k in range(width):
                    a[j, j, k] = f(1) / np.sqrt(max(a[j, j, k], f(0)) + f(1e-4))
                for i in range(j + 1, n + 4):
                    for k in range(width):
                        a[i, j, k] *= a[j, j, k]
            for o in range(3):
                for k in range(width):
                    mean = known = f(0)
                    for j in range(n):
                        mean += a[n + o, j, k] * a[n + 3, j, k]
                        known += a[n + o, j, k] ** 2
                    means[t, o, k], explained[t, o, k] = mean, min(known / variances[o, k], f(1))
    return near
