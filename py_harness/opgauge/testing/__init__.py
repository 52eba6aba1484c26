"""Backend tags and the base class for absltest suites."""
