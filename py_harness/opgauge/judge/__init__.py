"""Compares results with the oracle, by the rules in docs/judge.md."""
