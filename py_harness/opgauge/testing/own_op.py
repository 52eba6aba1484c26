"""Judges a function of one's own against a record of one's own, in the caller's process."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from opgauge.engines.registry import EngineSpec
from opgauge.reports.phrases import describe
from opgauge.results.model import CaseResult
from opgauge.results.ranking import tested_something
from opgauge.runner.execute import run_forms
from opgauge.table.record import Op
from opgauge.testing.backends import current_backend, current_plugin


def assert_op_is_right(op: Op, function: Callable[..., Any], engine: str = "jax") -> list[CaseResult]:
    """Runs `function` on every dtype and form of `op`, and fails on any finding."""
    calls = 0

    def kernel(*operands: Any, **attributes: Any) -> Any:
        nonlocal calls
        calls += 1
        return function(*operands, **attributes)

    spec = EngineSpec(engine, current_backend(), current_plugin() if engine == "jax" else None)
    with spec.borrowed() as started:
        own = replace(op, kernel=kernel)
        cases = [case for dtype in op.dtypes for case in run_forms(started, own, dtype)]
    wrong = [
        f"{case.id}, {finding.count} {finding.kind} in {finding.family}: {describe(case, finding)}"
        for case in cases
        for finding in case.findings
    ]
    if wrong:
        raise AssertionError("\n".join([f"{op.name} gives wrong results:", *wrong]))
    for dtype in op.dtypes:
        if not tested_something(of_dtype := [case for case in cases if case.dtype == dtype.name]):
            raise AssertionError(f"{op.name} was not tested on {dtype}: {of_dtype[0].reason}")
    if not calls:
        raise AssertionError(f"the {engine} engine never called your function: it must use `call.function`")
    return cases
