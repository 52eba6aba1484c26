"""Cuts a failing program down to the fewest ops, smallest shapes and plainest inputs that still fail."""

from opgauge.shrink.example import Example, Witness
from opgauge.shrink.shrinker import shrink

__all__ = ["Example", "Witness", "shrink"]
