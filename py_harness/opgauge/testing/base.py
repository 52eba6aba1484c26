"""The base class and the main function of absltest suites that run per backend."""

import contextlib
import functools
import sys
import unittest
import warnings
from collections.abc import Callable
from typing import Any

from absl.testing import absltest, parameterized, xml_reporter

from opgauge.errors import UsageError
from opgauge.testing.backends import current_backend
from opgauge.testing.manifest import current_manifest, find_rule
from opgauge.testing.premature_exit import premature_exit_fails


class UnexpectedPassWarning(UserWarning):
    """A test that the manifest marks `xfail` passed. CPUs and versions differ, so that is no failure."""


class BackendTestCase(parameterized.TestCase):  # type: ignore[misc]
    """Honours the manifest, in which a test goes by `ClassName.method_name`."""

    def run(self, result: unittest.TestResult | None = None) -> Any:
        name = f"{type(self).__name__}.{self._testMethodName}"
        if rule := find_rule(current_manifest(), name, current_backend()):
            method = getattr(self, self._testMethodName)
            if rule.action == "skip":
                method = unittest.skip(rule.reason)(method)
            else:
                method = self._expecting_failure(method, name, rule.reason)
            setattr(self, self._testMethodName, method)
        return super().run(result)

    def _expecting_failure(self, method: Callable[[], None], name: str, reason: str) -> Callable[[], None]:
        @functools.wraps(method)
        def expect_failure() -> None:
            # A subtest would report its failure straight to the runner.
            self.subTest = lambda *args, **kwargs: contextlib.nullcontext()
            try:
                method()
            except self.failureException:
                self.skipTest(f"xfail: {reason}")
            warnings.warn(f"XPASS {name}: {reason}", UnexpectedPassWarning, stacklevel=1)

        return expect_failure


class _Result(xml_reporter.TextAndXMLTestRunner._TEST_RESULT_CLASS):  # type: ignore[misc]
    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        # absl's XML has no <skipped> element, so the reason would be lost.
        super().addSkip(test, reason)
        self.add_pending_test_case_result(test, error_summary=("skipped", "skip", reason, ""))


class _Runner(xml_reporter.TextAndXMLTestRunner):  # type: ignore[misc]
    _TEST_RESULT_CLASS = _Result


def main() -> None:
    """absltest.main(), after refusing a wrong backend or a broken manifest in one line."""
    try:
        current_backend()
        current_manifest()
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    with premature_exit_fails():
        absltest.main(testRunner=_Runner)
