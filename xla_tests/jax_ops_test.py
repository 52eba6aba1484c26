"""The op table on XLA, through JAX."""

from absl.testing import parameterized

from opgauge.testing.base import main
from opgauge.testing.op_table import COMMON_DTYPES, OpTableTestCase, op_table_pairs


class JaxOpsTest(OpTableTestCase):
    engine = "jax"

    @parameterized.named_parameters(op_table_pairs(promotion=True, presubmit=COMMON_DTYPES))
    def test_op(self, op, dtype):
        self.assert_pair_is_right(op, dtype)


if __name__ == "__main__":
    main()
