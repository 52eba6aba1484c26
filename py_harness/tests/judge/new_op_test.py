"""A new op with an attribute and two outputs is one record, and a spelling for the engine."""

import jax.numpy as jnp
import numpy as np
import pytest

from opgauge.dtypes import FLOAT32, INT32
from opgauge.table.budgets import EXACT
from opgauge.table.layout import Layout, Samples
from opgauge.table.structured import Structured
from opgauge.testing.own_op import assert_op_is_right


def draw_cut(d, shape):
    return Layout([shape], {"at": d.integer(0, shape[-1])})


CUT = Structured(
    "cut",
    lambda m, x, *, at: (x[..., :at], x[..., at:]),
    [INT32, FLOAT32],
    EXACT,
    several=True,
    native=True,
    samples=Samples(draw_cut, longest=512),
)


@pytest.mark.parametrize(("engine", "xp"), [("numpy", np), ("jax", jnp)])
def test_it_is_judged_in_drawn_forms(engine, xp):
    cases = assert_op_is_right(CUT, lambda x, at: xp.split(x, [at], -1), engine)
    assert {"drawn", "sizes"} <= {case.form for case in cases if case.values}


def test_a_fault_in_the_second_output_is_found():
    with pytest.raises(AssertionError, match=r"cut/float32/drawn.* of result 2"):
        assert_op_is_right(CUT, lambda x, at: (x[..., :at], x[..., at:][..., ::-1]), "numpy")
