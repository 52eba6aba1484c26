"""Draws programs, with their inputs and the oracle's answers."""
