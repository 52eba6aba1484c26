"""A few pairs of the op table, on XLA through JAX."""

from absl.testing import parameterized

from opgauge.testing.base import main
from opgauge.testing.op_table import OpTableTestCase

PAIRS = [("add", "int32"), ("exp", "float32"), ("exp", "float64")]


class MyOpsTest(OpTableTestCase):
    engine = "jax"

    @parameterized.named_parameters((f"{op}_{dtype}", op, dtype) for op, dtype in PAIRS)
    def test_op(self, op, dtype):
        self.assert_pair_is_right(op, dtype)


if __name__ == "__main__":
    main()
