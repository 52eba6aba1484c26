"""Input families. Each follows from a dtype's format and an op's mathematics."""
