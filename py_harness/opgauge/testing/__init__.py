"""What test suites import: backend tags, the op table as absltest suites, and a check for one's own op."""
