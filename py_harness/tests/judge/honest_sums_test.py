"""Sound algorithms in the working precision, none of which is the oracle, get no finding."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pytest

from given import result_for, trial_of_arrays
from opgauge.dtypes import FLOAT32, FLOAT64
from opgauge.engines.registry import EngineSpec
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS


def in_turn(x):
    return np.cumsum(x, -1)[..., -1] if x.shape[-1] else x.sum(-1)


def in_lanes(x, count):
    return in_turn(np.stack([in_turn(x[..., lane::count]) for lane in range(count)], -1))


ORDERS = {
    "forwards": in_turn,
    "backwards": lambda x: in_turn(x[..., ::-1]),
    "pairwise": lambda x: np.ascontiguousarray(x).sum(-1),
    "2 lanes": partial(in_lanes, count=2),
    "8 lanes": partial(in_lanes, count=8),
    "64 lanes": partial(in_lanes, count=64),
}
FORMS = ["vector", "first_axis", "last_axis"]


def welford(x):
    def step(state, count):
        mean, squares = state
        gap = x[..., count - 1] - mean
        mean = mean + gap / x.dtype.type(count)
        return mean, squares + gap * (x[..., count - 1] - mean)

    zero = np.zeros(x.shape[:-1], x.dtype)
    return reduce(step, range(1, x.shape[-1] + 1), (zero, zero))[1] / x.dtype.type(x.shape[-1])


def mean(add, x):
    return add(x) / x.dtype.type(x.shape[-1])


def variance(add, x):
    return mean(add, (x - mean(add, x)[..., None]) ** 2)


def findings(op, dtype, of_last_axis, forms=FORMS):
    def kernel(x, axis=None, **attributes):
        axes = range(x.ndim) if axis is None else np.atleast_1d(axis) % x.ndim
        moved = np.moveaxis(x, list(axes), range(-len(axes), 0))
        return of_last_axis(moved.reshape(*moved.shape[: x.ndim - len(axes)], -1))

    cases = run_forms(EngineSpec("numpy").start(), replace(OPS[op], kernel=kernel), dtype, forms)
    assert all(case.values for case in cases)
    return [(case.id, each) for case in cases for each in case.findings]


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
@pytest.mark.parametrize("order", ORDERS)
def test_any_order_of_summation(order, dtype):
    add = ORDERS[order]
    assert findings("sum", dtype, add) == []
    assert findings("mean", dtype, partial(mean, add)) == []
    assert findings("var", dtype, partial(variance, add)) == []


@pytest.mark.parametrize(("order", "drifts"), [("forwards", True), ("pairwise", False), ("64 lanes", False)])
def test_one_running_total_of_many_equal_terms_drifts(order, drifts):
    x = np.full(250_880, 0.1, np.float32)
    trial = trial_of_arrays(OPS["sum"], [x], {"axis": 0})
    assert bool(result_for(trial, [ORDERS[order](x)[None]]).findings) is drifts


def test_welford_s_variance():
    assert [each for each in findings("var", FLOAT32, welford) if each[1].kind == "accuracy"] == []


def test_the_variance_from_the_mean_of_squares_is_not_sound():
    assert findings("var", FLOAT32, lambda x: mean(in_turn, x * x) - mean(in_turn, x) ** 2)
