"""The op table and sweeps as absltest suites. Engines run in a worker, so a crash fails one test."""

import io
import os
from collections.abc import Iterable, Sequence
from typing import ClassVar

from rich.console import Console

from opgauge.cases.drawn import LARGE_FORMS, drawn_forms, usual_dtype
from opgauge.cases.forms import dtypes_of, forms_of
from opgauge.dtypes import BY_NAME, FLOAT32, INT32, DType
from opgauge.engines.registry import EngineSpec
from opgauge.expectations import Expectations, load
from opgauge.program import Feature
from opgauge.reports.summary import print_summary
from opgauge.results.combine import combine
from opgauge.results.model import FORMAT, CaseResult, Results
from opgauge.results.ranking import tested_something
from opgauge.runner.batches import Batch, run_batches
from opgauge.runner.execute import takes_all_forms
from opgauge.runner.selection import Selection
from opgauge.runner.workers import Workers
from opgauge.sweep.plan import pieces_of, run_pieces
from opgauge.table.record import Op
from opgauge.table.registry import OPS
from opgauge.testing.backends import current_backend, current_plugin
from opgauge.testing.base import BackendTestCase

# Other tests share the machine.
_TIMEOUT = 300
# One of each kind of number, and the 16-bit float that models use most.
COMMON_DTYPES = ("bool", "int32", "bfloat16", "float32", "complex64")


def op_table_pairs(promotion: bool = False, presubmit: Sequence[str] = ()) -> list[tuple[str, str, str]]:
    """For `parameterized.named_parameters`: a name, an op and a dtype.

    If `presubmit` names dtypes, all but those and each op's usual one are left to the nightly tier,
    unless `--test_filter` is given: that may name any.
    """
    is_whole = takes_all_forms() or not presubmit or "TESTBRIDGE_TEST_ONLY" in os.environ
    return [
        (f"{op.name}_{dtype.name}", op.name, dtype.name)
        for op in OPS.values()
        for dtype in dtypes_of(op, frozenset(["jax_promotion"] if promotion else []))
        if is_whole or dtype.name in presubmit or dtype == usual_dtype(op)
    ]


def _nightly_forms(op: Op, dtype: DType, features: frozenset[Feature]) -> list[str]:
    """The large forms, and on an engine that compiles, the constant and drawn forms of the rarer dtypes."""
    if "any_shape" in features or dtype in (usual_dtype(op), FLOAT32):
        return list(LARGE_FORMS)
    constant = [form for form in forms_of(op, dtype, features) if form.startswith("constant_")]
    return [*LARGE_FORMS, *drawn_forms(op, dtype, features, 0), *([] if dtype == INT32 else constant)]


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
        record, of, features = OPS[op], BY_NAME[dtype], self._workers.features
        left_out = () if takes_all_forms() else _nightly_forms(record, of, features)
        forms = [form for form in forms_of(record, of, features) if form not in left_out]
        if not forms:
            self.skipTest("left to the nightly tier")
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
