"""Findings that are known and accepted: their files, and matching them against results."""

from opgauge.expectations.matching import Expectations, Stale, load

__all__ = ["Expectations", "Stale", "load"]
