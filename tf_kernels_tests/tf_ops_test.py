"""The op table on TensorFlow's eager kernels."""

from absl.testing import parameterized

from opgauge.testing.base import main
from opgauge.testing.op_table import COMMON_DTYPES, OpTableTestCase, op_table_pairs


class TfOpsTest(OpTableTestCase):
    engine = "tf"

    @parameterized.named_parameters(op_table_pairs(presubmit=COMMON_DTYPES))
    def test_op(self, op, dtype):
        self.assert_pair_is_right(op, dtype)


if __name__ == "__main__":
    main()
