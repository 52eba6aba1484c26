"""The op table and sweeps as absltest suites. Engines run in a worker, so a crash fails one test."""

import io
import os
from collections.abc import Iterable
from typing import ClassVar

from rich.console import Console

from opgauge.cases.drawn import LARGE_FORMS
from opgauge.cases.forms import dtypes_of, forms_of
from opgauge.dtypes import BY_NAME, FLOAT32, INT32
from opgauge.engines.registry import EngineSpec
from opgauge.expectations import Expectations, load
from opgauge.reports.summary import print_summary
from opgauge.results.combine import combine
from opgauge.results.model import FORMAT, CaseResult, Results
from opgauge.results.ranking import tested_something
from opgauge.runner.batches import Batch, run_batches
from opgauge.runner.execute import takes_all_forms
from opgauge.runner.selection import Selection
from opgauge.runner.workers import Workers
from opgauge.sweep.plan import pieces_of, run_pieces
from opgauge.table.registry import OPS
from opgauge.testing.backends import current_backend, current_plugin
from opgauge.testing.base import BackendTestCase

# Other tests share the machine.
_TIMEOUT = 300


def op_table_pairs(promotion: bool = False) -> list[tuple[str, str, str]]:
    """For `parameterized.named_parameters`: a name, an op and a dtype."""
    return [
        (f"{op.name}_{dtype.name}", op.name, dtype.name)
        for op in OPS.values()
        for dtype in dtypes_of(op, frozenset(["jax_promotion"] if promotion else []))
    ]


class OpTableTestCase(BackendTestCase):
    """A subclass names its `engine`. Known findings pass, and a pair that never had a kernel is skipped.

    With OPGAUGE_STRICT=1, a known finding that has stopped occurring fails.
    """

    engine: ClassVar[str]
    _workers: ClassVar[Workers]
    _known: ClassVar[Expectations]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        spec = EngineSpec(cls.engine, current_backend(), current_plugin() if cls.engine == "jax" else None)
        cls._workers = cls.enterClassContext(Workers(spec, jobs=1, timeout=_TIMEOUT))
        cls._known = load(spec.name, spec.backend, plugin=spec.plugin)
        cls._workers.wait_for_engine()

    def assert_pair_is_right(self, op: str, dtype: str) -> None:
        """Presubmit leaves out the large forms, and a compiling engine's constants of the rarer dtypes."""
        forms = list(forms_of(OPS[op], BY_NAME[dtype], self._workers.features))
        is_costly = "any_shape" not in self._workers.features and BY_NAME[dtype] not in (FLOAT32, INT32)
        if not takes_all_forms():
            forms = [form for form in forms if form not in LARGE_FORMS]
            forms = [form for form in forms if not (is_costly and form.startswith("constant_"))]
        self._assert_nothing_unexpected(run_batches(self._workers, [Batch(op, dtype, tuple(forms))]))

    def assert_sweep_is_right(self, op: str, dtype: str) -> None:
        pieces = pieces_of(Selection.named([op], [dtype]), samples=None, seed=0, pedantic=False)
        self._assert_nothing_unexpected([combine(list(run_pieces(self._workers, pieces)))])

    def _assert_nothing_unexpected(self, judged: Iterable[CaseResult]) -> None:
        cases = [self._known.apply(case) for case in judged]
        is_strict = os.environ.get("OPGAUGE_STRICT") == "1"
        stale = self._known.stale(cases) if is_strict else []
        if stale or any(case.status == "fail" for case in cases):
            summary = io.StringIO()
            results = Results(format=FORMAT, environment=self._workers.environment, cases=cases)
            print_summary(results, stale, Console(file=summary))
            self.fail(summary.getvalue())
        if not tested_something(cases):
            self.skipTest(f"unsupported: {next(case.reason for case in cases if case.reason)}")
