"""Judges an op of your own: a record says what is right, and a function computes it."""

import jax.numpy as jnp

from opgauge.dtypes import FLOAT32, FLOAT64
from opgauge.table.budgets import Budget
from opgauge.table.record import Elementwise
from opgauge.testing.own_op import assert_op_is_right

VERSINE = Elementwise(
    "versine",
    lambda m, x: 2 * m.sin(x / 2) ** 2,
    dtypes=[FLOAT32, FLOAT64],
    budget=Budget(9, "twice sin's, and one rounding"),
    periodic=True,
)


def test_versine():
    assert_op_is_right(VERSINE, lambda x: 2 * jnp.sin(x / 2) ** 2, engine="jax")
