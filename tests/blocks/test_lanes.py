import numba
import numpy as np
import pytest

from fadeline.blocks.mathematics import lanes
from fadeline.blocks.mathematics.lanes import LANES, in_lanes, load, store


@numba.njit
def calculate(x, out):
    a, b = load(x, (0, 0)), load(x, (0, 1))
    store(out, 0, (2 * a - b) / lanes.sqrt(1 + b * b))
    store(out, 1, lanes.where(lanes.less(a, b), lanes.least(a, 0), lanes.greatest(b, 0.5)))
    return lanes.sum_of(a), lanes.max_of(b)


@numba.njit
def exponentiate(x):
    for row in range(len(x)):
        store(x, row, lanes.exp(load(x, row)))


def test_float_lanes_calculate_as_numpy_does():
    a, b = np.random.default_rng(0).normal(size=(2, LANES))
    out = np.empty((2, LANES), np.float32)
    assert calculate(in_lanes(np.c_[a, b]), out) == pytest.approx((a.sum(), b.max()), abs=1e-5)
    assert out[0] == pytest.approx((2 * a - b) / np.sqrt(1 + b * b), abs=1e-5)
    assert out[1] == pytest.approx(np.where(a < b, np.minimum(a, 0), np.maximum(b, 0.5)))


def test_exp_is_as_near_as_it_says():
    x = np.r_[-np.inf, -1e30, -100, np.linspace(-20, 0, 100 * LANES - 3)]
    found = in_lanes(x)
    exponentiate(found)
    assert found.ravel() == pytest.approx(np.exp(x), abs=1e-5)
    assert not found.ravel()[x < lanes.NEGLIGIBLE].any()


@pytest.mark.parametrize("count", [0, 1, 32, 70])
def test_values_are_grouped_with_padding_and_aligned(count):
    values = np.arange(6.0 * count).reshape(count, 2, 3)
    groups = in_lanes(values, padding=-1)
    rows = np.moveaxis(groups, -1, 1).reshape(-1, 2, 3)
    assert np.array_equal(rows[:count], values) and (rows[count:] == -1).all()
    assert len(rows) - count < LANES
    assert count == 0 or groups.ctypes.data % 64 == 0
