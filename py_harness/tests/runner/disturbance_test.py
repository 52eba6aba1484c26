"""An engine cannot disturb the judge, and the harness does not disturb its caller."""

import platform

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from command_line import opgauge
from opgauge.dtypes import FLOAT64
from opgauge.table.budgets import EXACT
from opgauge.table.record import Elementwise
from opgauge.testing.own_op import assert_op_is_right
from planted import ENGINE, plant

# In glibc's fenv_t for x86-64, MXCSR is the eighth word. 0x8040 is flush-to-zero and denormals-are-zero.
FLUSHING = """
_mode = (ctypes.c_uint32 * 16)()
ctypes.CDLL(None).fegetenv(_mode)
_mode[7] |= 0x8040
ctypes.CDLL(None).fesetenv(_mode)
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="sets a register of x86-64")
def test_an_engine_that_flushes_in_its_thread_is_judged_on_the_real_operands(tmp_path):
    plant(tmp_path, FLUSHING)
    told = opgauge(
        f"check {ENGINE} --op multiply --dtype float32 --pedantic -- 1e-40 1e10", cwd=tmp_path, status=1
    )
    assert "1e-40" in told and "9.999946e-31" in told
    opgauge(f"run {ENGINE} --op negative --dtype float32,float64", cwd=tmp_path)


def test_the_64_bit_flag_does_not_outlive_a_check():
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", False)
    try:
        assert_op_is_right(Elementwise("minus", lambda m, x: -x, [FLOAT64], EXACT), jnp.negative)
        assert jnp.asarray(np.zeros(1)).dtype == np.float32
    finally:
        jax.config.update("jax_enable_x64", before)
