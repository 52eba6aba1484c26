"""Runs cases in workers, and pins a crash or a hang on the case that caused it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from opgauge.cases.case import Case
from opgauge.dtypes import BY_NAME
from opgauge.engines.base import Engine
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.results.model import CaseResult
from opgauge.runner.execute import run_forms
from opgauge.runner.workers import Death, Workers
from opgauge.table.registry import OPS


@dataclass(frozen=True)
class Batch:
    """Forms of one op and dtype. They share their inputs, their right results and their compilation."""

    op: str
    dtype: str
    forms: tuple[str, ...]
    seed: int = 0
    pedantic: bool = False

    def __call__(self, engine: Engine) -> list[CaseResult]:
        return run_forms(engine, OPS[self.op], BY_NAME[self.dtype], self.forms, self.seed, self.pedantic)


def batches_of(cases: Iterable[Case], seed: int = 0, pedantic: bool = False) -> list[Batch]:
    return [
        Batch(op, dtype, tuple(case.form for case in of_pair), seed, pedantic)
        for (op, dtype), of_pair in groupby(cases, lambda case: (case.op.name, case.dtype.name))
    ]


def died(op: str, dtype: str, form: str, death: Death) -> CaseResult:
    tally = Tally(Case(OPS[op], BY_NAME[dtype], form), Rules())
    tally.add_failure(death.kind, death.message.splitlines()[0], "a result", death.message)
    return tally.result()


def run_batches(workers: Workers, batches: Sequence[Batch]) -> Iterator[CaseResult]:
    queue = deque(batches)
    # For each batch that crashed: how, and the results so far of its cases run alone.
    retried: dict[tuple[str, str], tuple[Death, Batch, list[CaseResult]]] = {}
    for batch, outcome in workers.results(queue):
        pair = batch.op, batch.dtype
        if isinstance(outcome, Death) and len(batch.forms) > 1:
            retried[pair] = outcome, batch, []
            queue.extendleft(replace(batch, forms=(form,)) for form in batch.forms)
            continue
        results = [died(*pair, batch.forms[0], outcome)] if isinstance(outcome, Death) else outcome
        if pair not in retried:
            yield from results
            continue
        death, whole, alone = retried[pair]
        alone += results
        if len(alone) == len(whole.forms):
            yield from _with_crash_kept(death, whole, alone)


def _with_crash_kept(death: Death, batch: Batch, alone: list[CaseResult]) -> list[CaseResult]:
    """A batch may simply be slower than any of its cases, but a crash that none repeats still happened."""
    if death.kind == "crash" and not any(
        finding.kind == "crash" for case in alone for finding in case.findings
    ):
        first = next(case for case in alone if case.form == batch.forms[0])
        together = replace(
            death, message=f"{death.message}\nonly with all forms together: {', '.join(batch.forms)}"
        )
        first.findings += died(batch.op, batch.dtype, first.form, together).findings
        first.status = "fail"
    return alone
