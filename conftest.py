"""Lets plain pytest run the absltest suites."""

from absl import flags


def pytest_configure() -> None:
    # absltest reads its flags, which only absltest.main() parses.
    flags.FLAGS.mark_as_parsed()
