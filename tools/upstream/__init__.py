"""Moves the op tests of an XLA checkout onto this project's fixture, and runs them."""
