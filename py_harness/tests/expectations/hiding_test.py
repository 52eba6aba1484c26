"""Faults planted in the real JAX, each behind one of its known findings."""

import pytest

from opgauge.dtypes import BY_NAME
from opgauge.engines.registry import EngineSpec
from opgauge.expectations import load
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS

KNOWN = load("jax", "cpu")


@pytest.fixture(scope="module")
def engine():
    with EngineSpec("jax").borrowed() as borrowed:
        yield borrowed


def with_slope(function, where, slope):
    import jax

    @jax.custom_jvp
    def planted(x):
        return function(x)

    @planted.defjvp
    def _(primals, tangents):
        value, change = jax.jvp(function, primals, tangents)
        return value, jax.numpy.where(where(*primals), slope * tangents[0], change)

    return planted


def replaced(where, value):
    return lambda np, right: lambda *x, **more: np.where(where(np, *x), value, right(*x, **more))


FAULTS = {
    "sqrt/complex64/array": replaced(lambda np, x: (x.real < 0) & (x.imag == 0) & np.signbit(x.imag), 42),
    "tanh/float32/reverse": lambda np, right: with_slope(right, lambda x: abs(x) > 6, -1000),
    "tanh/bfloat16/forward": lambda np, right: with_slope(right, lambda x: abs(x) > 3, float("nan")),
    "arctan/float16/reverse": lambda np, right: with_slope(right, lambda x: abs(x) > 300, 1),
    "cosh/complex128/array": lambda np, right: lambda x: right(x) * np.where(abs(x.real) > 100, 1 + 1e-9, 1),
    "silu/float32/array": replaced(lambda np, x: (x < -87.5) & (x > -91), -1),
    "remainder/float32/array": replaced(lambda np, x, y: (x == 1) & (y == -1), 7),
    "sign/complex64/array": replaced(lambda np, x: np.isfinite(x) & np.isinf(abs(x)), 5),
    "zeta/float32/array": replaced(lambda np, s, q: (s == np.rint(s)) & (s > 2) & (q < -20), 1e30),
    "cumprod/bfloat16/long_last_axis": lambda np, right: lambda x, axis: right(x, axis=axis) * 4,
}


def statuses_before_and_after(engine, case_id, plant, monkeypatch):
    import jax.numpy as jnp

    op, dtype, form = case_id.split("/")

    def status():
        (case,) = run_forms(engine, OPS[op], BY_NAME[dtype], [form])
        return KNOWN.apply(case).status

    before, spelling = status(), engine.spelling
    planted = plant(jnp, spelling(op))
    monkeypatch.setattr(engine, "spelling", lambda name: planted if name == op else spelling(name))
    return before, status()


@pytest.mark.parametrize("case_id", FAULTS)
def test_the_known_fault_passes_and_a_worse_one_in_its_place_fails(engine, case_id, monkeypatch):
    assert statuses_before_and_after(engine, case_id, FAULTS[case_id], monkeypatch) == ("known", "fail")


@pytest.mark.parametrize("case_id", ["qr/float32/reverse", "scatter_mul/float32/forward"])
def test_a_gradient_that_is_a_hundredth_too_steep_fails(engine, case_id, monkeypatch):
    import jax

    def plant(np, right):
        return lambda x, *others, **more: right(x + (x - jax.lax.stop_gradient(x)) / 100, *others, **more)

    assert statuses_before_and_after(engine, case_id, plant, monkeypatch) == ("pass", "fail")
