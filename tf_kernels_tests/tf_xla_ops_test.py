"""The op table on TensorFlow through XLA."""

from absl.testing import parameterized

from opgauge.testing.base import main
from opgauge.testing.op_table import OpTableTestCase, op_table_pairs


class TfXlaOpsTest(OpTableTestCase):
    engine = "tf-xla"

    @parameterized.named_parameters(op_table_pairs(presubmit=["float32", "int32"]))
    def test_op(self, op, dtype):
        self.assert_pair_is_right(op, dtype)


if __name__ == "__main__":
    main()
