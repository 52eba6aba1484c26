"""Generated programs on TensorFlow's graphs."""

from opgauge.testing.base import main
from opgauge.testing.fuzzing import FuzzTestCase


class TfGraphFuzzTest(FuzzTestCase):
    engine = "tf-graph"

    def test_programs(self):
        self.assert_programs_are_right(100)


if __name__ == "__main__":
    main()
