"""Which backend the tests run on, and decorators that keep a test off some."""

import os
import unittest
from collections.abc import Callable, Iterable
from typing import Any

from opgauge.backends import BACKENDS
from opgauge.errors import UsageError, unknown_name


def parse_backends(names: Iterable[str]) -> frozenset[str]:
    backends = frozenset(name.strip().lower() for name in names)
    if unknown := backends.difference(BACKENDS):
        raise unknown_name("backend", min(unknown), BACKENDS)
    if not backends:
        raise UsageError(f"name at least one backend: {', '.join(BACKENDS)}")
    return backends


def current_backend() -> str:
    (backend,) = parse_backends([os.environ.get("OPGAUGE_BACKEND") or "cpu"])
    return backend


def current_plugin() -> str | None:
    """The path of the user's PJRT plugin, if they named one."""
    return os.environ.get("OPGAUGE_PLUGIN") or None


def _skip_if[Test: Callable[..., Any]](condition: bool, why: str, reason: str) -> Callable[[Test], Test]:
    def decorate(test: Test) -> Test:
        # unittest.skip would replace absl's iterable of parameterized cases with one skipped function.
        if not isinstance(test, type) and isinstance(test, Iterable):
            raise TypeError("put the backend decorator below the parameterized one")
        return unittest.skipIf(condition, f"{why}: {reason}" if reason else why)(test)

    return decorate


def skip_on_backends[Test: Callable[..., Any]](*backends: str, reason: str = "") -> Callable[[Test], Test]:
    """Skips a test method or class on these backends."""
    backend = current_backend()
    return _skip_if(backend in parse_backends(backends), f"disabled on {backend}", reason)


def run_on_backends[Test: Callable[..., Any]](*backends: str, reason: str = "") -> Callable[[Test], Test]:
    """Skips a test method or class on all other backends."""
    allowed = parse_backends(backends)
    return _skip_if(current_backend() not in allowed, f"runs only on {', '.join(sorted(allowed))}", reason)
