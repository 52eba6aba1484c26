"""Judges a kernel of one's own, in a worker, as `opgauge run` judges an op of the table."""

import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rich.console import Console

from opgauge.engines.registry import EngineSpec
from opgauge.expectations import load
from opgauge.files import require_writable
from opgauge.reports.summary import exit_status, print_summary
from opgauge.results.model import FORMAT, Results
from opgauge.results.ranking import tested_something
from opgauge.results.store import write_results
from opgauge.runner.batches import batches_of, run_batches
from opgauge.runner.kernels import adopted
from opgauge.runner.selection import Selection
from opgauge.runner.workers import Workers
from opgauge.table.own import Kernel
from opgauge.table.record import Op
from opgauge.testing.backends import current_backend, current_plugin

__all__ = ["Kernel", "assert_kernel_is_right"]

type _Path = str | os.PathLike[str]


def assert_kernel_is_right(
    function: Callable[..., Any],
    op: str | Op | Callable[..., Any],
    *,
    engine: str = "jax",
    json: _Path | None = None,
    expectations: _Path | Sequence[_Path] = (),
    seed: int = 0,
    timeout: float = 300,
    **options: Any,
) -> Results:
    """`options` are those of a Kernel. Fails on any unexpected finding, and if a dtype was not tested."""
    kernel = Kernel(function, op, **options)
    files = [
        Path(each)
        for each in ([expectations] if isinstance(expectations, str | os.PathLike) else expectations)
    ]
    output = None if json is None else Path(json)
    require_writable({"json": output}, files)
    plugin = current_plugin() if engine == "jax" else None
    spec = EngineSpec(engine, current_backend(), plugin, kernels=adopted([kernel]))
    known = load(engine, spec.backend, files, plugin)
    with Workers(spec, 1, timeout) as workers:
        workers.wait_for_engine()
        batches = batches_of(Selection([kernel.record]).cases(workers.features), seed)
        cases = sorted(map(known.apply, run_batches(workers, batches)), key=lambda case: case.id)
    results = Results(format=FORMAT, environment=replace(workers.environment, seed=seed), cases=cases)
    if output is not None:
        write_results(results, output)
    untested = [
        each
        for each in kernel.record.dtypes
        if not tested_something([c for c in cases if c.dtype == each.name])
    ]
    if exit_status(results, [], strict=False) or untested:
        summary = io.StringIO()
        print_summary(results, [], Console(file=summary))
        problem = f"was not tested on {untested[0]}" if untested else "is wrong"
        raise AssertionError(f"{kernel.record.name} {problem}:\n{summary.getvalue()}")
    return results
