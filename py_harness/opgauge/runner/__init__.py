"""Runs cases through an engine and the judge, in workers that may crash or hang."""
