"""A task that ran out of time, and whose forms then all finish alone."""

from types import SimpleNamespace

import pytest

from opgauge.runner.batches import Batch, run_batches
from opgauge.runner.workers import Death
from opgauge.testing.exact_engine import ExactEngine


@pytest.mark.parametrize(("seconds_each", "kinds"), [(1, ["timeout"]), (10, []), (20, [])])
def test_it_hung_only_if_the_forms_are_far_quicker_than_the_limit(seconds_each, kinds):
    def results(queue):
        while queue:
            batch = queue.popleft()
            yield batch, Death("timeout", "no result") if len(batch.forms) > 1 else batch(ExactEngine())

    workers = SimpleNamespace(results=results, timeout=30, last_seconds=seconds_each)
    cases = list(run_batches(workers, [Batch("negative", "int8", ("scalar", "empty"))]))
    assert len(cases) == 2 and [finding.kind for case in cases for finding in case.findings] == kinds
