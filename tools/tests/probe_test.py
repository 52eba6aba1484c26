"""A test program for backend_tags_test.py to run. probe.cc is its C++ twin."""

from absl.testing import absltest, parameterized

from opgauge.testing.backends import current_backend, run_on_backends, skip_on_backends
from opgauge.testing.base import BackendTestCase, main


class Probe(BackendTestCase):
    def test_right(self):
        self.assertEqual(1 + 1, 2)

    def test_wrong(self):
        with self.subTest("sum"):
            self.assertEqual(1 + 1, 3)

    @skip_on_backends("cpu")
    def test_not_on_cpu(self):
        self.assertNotEqual(current_backend(), "cpu")

    @run_on_backends("cpu")
    def test_only_on_cpu(self):
        self.assertEqual(current_backend(), "cpu")


class BrokenSetUp(BackendTestCase):
    def setUp(self):
        self.fail()

    def test_right(self):
        self.assertEqual(1 + 1, 2)


class Plain(absltest.TestCase):
    def test_wrong(self):
        self.assertEqual(1 + 1, 3)


class Parameterized(BackendTestCase):
    @parameterized.named_parameters(("one", 1), ("two", 2))
    @skip_on_backends("tpu")
    def test_wrong(self, number):
        self.assertEqual(number, 0)


class Raising(BackendTestCase):
    def test_raises(self):
        raise OSError


if __name__ == "__main__":
    main()
