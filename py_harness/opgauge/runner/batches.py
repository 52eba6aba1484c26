"""Runs cases in workers, and pins a crash or a hang on the case that caused it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from opgauge.cases.case import Case
from opgauge.cases.drawn import LARGE_FORMS
from opgauge.dtypes import BY_NAME
from opgauge.engines.base import Engine
from opgauge.errors import UsageError
from opgauge.judge.findings import Tally, failure
from opgauge.judge.verdicts import Rules
from opgauge.results.model import CaseResult, Finding
from opgauge.runner.execute import run_forms
from opgauge.runner.workers import Death, Interrupted, Workers
from opgauge.table.registry import OPS

# On a shared machine, the same cases may take this many times as long from one minute to the next.
_LOAD_MARGIN = 2
# A large form is a dozen calls, each of which may take seconds to compile.
_LARGE_PATIENCE = 5


@dataclass(frozen=True)
class Batch:
    """Forms of one op and dtype. They share their inputs, their right results and their compilation."""

    op: str
    dtype: str
    forms: tuple[str, ...]
    seed: int = 0
    pedantic: bool = False

    @property
    def patience(self) -> int:
        return _LARGE_PATIENCE if set(self.forms).issubset(LARGE_FORMS) else 1

    def __call__(self, engine: Engine) -> list[CaseResult]:
        return run_forms(engine, OPS[self.op], BY_NAME[self.dtype], self.forms, self.seed, self.pedantic)


def batches_of(cases: Iterable[Case], seed: int = 0, pedantic: bool = False) -> list[Batch]:
    return [
        Batch(op, dtype, tuple(case.form for case in of_pair), seed, pedantic)
        for (op, dtype), of_pair in groupby(cases, lambda case: (case.op.name, case.dtype.name))
    ]


def finding_of_death(death: Death) -> Finding:
    return failure(death.kind, death.message.splitlines()[0], "a result", death.message)


def died(op: str, dtype: str, form: str, death: Death) -> CaseResult:
    result = Tally(Case(OPS[op], BY_NAME[dtype], form), Rules()).result()
    result.findings, result.status = [finding_of_death(death)], "fail"
    return result


@dataclass
class _Retry:
    """A batch that took its worker with it, and whose cases now run alone."""

    batch: Batch
    death: Death
    alone: list[CaseResult] = field(default_factory=list)
    seconds: float = 0.0

    def results(self, timeout: float) -> list[CaseResult]:
        """A death that no case repeats still happened, unless the cases together are simply too slow."""
        batch, death = self.batch, self.death
        is_repeated = any(finding.kind == death.kind for case in self.alone for finding in case.findings)
        if is_repeated or (death.kind == "timeout" and self.seconds >= timeout / _LOAD_MARGIN):
            return self.alone
        together = replace(
            death, message=f"{death.message}\nwith these forms together: {', '.join(batch.forms)}"
        )
        blamed = died(batch.op, batch.dtype, batch.forms[0], together)
        for case in self.alone:
            if case.form == blamed.form:
                case.findings, case.status = case.findings + blamed.findings, "fail"
                return self.alone
        return [blamed, *self.alone]


def run_batches(workers: Workers, batches: Sequence[Batch]) -> Iterator[CaseResult]:
    queue = deque(batches)
    retries: dict[tuple[str, str], _Retry] = {}
    try:
        for batch, outcome in workers.results(queue):
            pair = batch.op, batch.dtype
            if isinstance(outcome, Death) and len(batch.forms) > 1:
                retries[pair] = _Retry(batch, outcome)
                queue.extendleft(replace(batch, forms=(form,)) for form in reversed(batch.forms))
                continue
            results = [died(*pair, batch.forms[0], outcome)] if isinstance(outcome, Death) else outcome
            if (retry := retries.get(pair)) is None:
                yield from results
                continue
            retry.alone += results
            retry.seconds += workers.last_seconds
            if len(retry.alone) == len(retry.batch.forms):
                yield from retries.pop(pair).results(workers.timeout)
    except (Interrupted, UsageError):
        for retry in retries.values():
            yield from retry.results(workers.timeout)
        raise
