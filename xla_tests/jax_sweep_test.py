"""Every input of the commonest ops on XLA, through JAX."""

import pytest
from absl.testing import parameterized

from opgauge.testing.base import main
from opgauge.testing.op_table import OpTableTestCase

UNARY = ("exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "sin", "tanh", "erf", "arctan")
BINARY = ("add", "multiply", "divide")
PAIRS = [(op, "float32") for op in UNARY] + [(op, "bfloat16") for op in BINARY]


@pytest.mark.nightly
class JaxSweepTest(OpTableTestCase):
    engine = "jax"

    @parameterized.named_parameters((f"{op}_{dtype}", op, dtype) for op, dtype in PAIRS)
    def test_sweep(self, op, dtype):
        self.assert_sweep_is_right(op, dtype)


if __name__ == "__main__":
    main()
