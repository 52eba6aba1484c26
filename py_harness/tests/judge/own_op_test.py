import numpy as np
import pytest

from opgauge.dtypes import FLOAT32
from opgauge.table.record import Elementwise
from opgauge.testing.own_op import assert_op_is_right

VERSINE = Elementwise("versine", lambda m, x: 2 * m.sin(x / 2) ** 2, dtypes=[FLOAT32])


def test_a_function_that_cancels_fails_with_its_input():
    with pytest.raises(AssertionError, match=r"value in tiny: versine\(.*\) gave 0.0"):
        assert_op_is_right(VERSINE, lambda x: 1 - np.cos(x), engine="numpy")


def test_a_function_that_never_ran_does_not_pass():
    def missing(x):
        raise NotImplementedError

    with pytest.raises(AssertionError, match="not tested on float32"):
        assert_op_is_right(VERSINE, missing, engine="numpy")
