"""Generated programs on TensorFlow through XLA."""

from opgauge.testing.base import main
from opgauge.testing.fuzzing import FuzzTestCase


class TfXlaFuzzTest(FuzzTestCase):
    engine = "tf-xla"

    def test_programs(self):
        self.assert_programs_are_right(100)


if __name__ == "__main__":
    main()
