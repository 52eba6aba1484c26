"""Generated programs on XLA, through JAX."""

from opgauge.testing.base import main
from opgauge.testing.fuzzing import FuzzTestCase


class JaxFuzzTest(FuzzTestCase):
    engine = "jax"

    def test_programs(self):
        self.assert_programs_are_right(100)


if __name__ == "__main__":
    main()
