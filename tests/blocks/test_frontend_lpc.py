import numpy as np
import pytest
from scipy.linalg import solve_toeplitz

from fadeline.blocks.frontend.lpc import levinson, lpc_cepstra


def autocorrelations(order):
    frames = np.random.default_rng(order).normal(size=(7, 200)).cumsum(axis=1) * np.hamming(200)
    return np.array([np.correlate(x, x, "full")[199 : 200 + order] for x in frames]).T


@pytest.mark.parametrize("order", [1, 2, 6, 12])
def test_levinson_solves_the_normal_equations(order):
    r = autocorrelations(order)
    a, error = levinson(r)
    expected = np.array([[1, *solve_toeplitz(lags[:-1], -lags[1:])] for lags in r.T]).T
    np.testing.assert_allclose(a, expected, atol=1e-9)
    np.testing.assert_allclose(error, (expected * r).sum(axis=0), rtol=1e-8)


def test_singular_frames_get_a_stable_model_and_spare_the_others():
    lags, sound = np.arange(11), autocorrelations(10)[:, :1]
    a, error = levinson(np.column_stack([0 * lags, 0 * lags + 1, np.cos(0.7 * lags), sound]))
    assert a[:, 0].tolist() == [1] + 10 * [0]
    assert error[0] == 0
    assert np.all(error[1:] > 0)
    assert all(np.all(abs(np.roots(column)) < 1) for column in a.T)
    np.testing.assert_allclose(a[:, 3:], levinson(sound)[0], atol=1e-10)


@pytest.mark.parametrize(("order", "count"), [(1, 5), (5, 12), (12, 12), (12, 4)])
def test_cepstra_are_the_power_sums_of_the_poles(order, count):
    a, _ = levinson(autocorrelations(order))
    expected = [[np.sum(np.roots(p) ** n).real / n for p in a.T] for n in range(1, count + 1)]
    np.testing.assert_allclose(lpc_cepstra(a, count), expected, atol=1e-9)
