"""One piece of a sweep, as a task for a worker."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from opgauge.cases.call import Call, Parameter
from opgauge.cases.case import Case
from opgauge.cases.given import trial_of_arrays
from opgauge.dtypes import BY_NAME, Array, DType
from opgauge.engines.base import Engine, Program
from opgauge.judge.findings import COUNTED, KINDS
from opgauge.judge.verdicts import Rules
from opgauge.results.merge import SWEEP_FORM
from opgauge.results.model import CaseResult
from opgauge.runner.execute import Outcome, judge_case
from opgauge.sweep.screening import screen_for
from opgauge.sweep.space import Space
from opgauge.sweep.totals import Totals
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS


@dataclass(frozen=True)
class Piece:
    op: str
    dtype: str
    chunks: range
    # The size of the whole sample, or None for every input.
    samples: int | None = None
    seed: int = 0
    pedantic: bool = False

    def __call__(self, engine: Engine) -> CaseResult:
        """The float64 screen's counts stand only if multiple precision upholds every witness."""
        op = _record(self.op, engine.meanings.get(self.op))
        space = Space(op, BY_NAME[self.dtype], self.samples, self.seed)
        result, upheld = self._sweep(engine, space, thorough=False)
        return result if upheld else self._sweep(engine, space, thorough=True)[0]

    def _sweep(self, engine: Engine, space: Space, thorough: bool) -> tuple[CaseResult, bool]:
        screen = screen_for(space, Rules(engine.flushes, self.pedantic), thorough)
        totals, result_type = Totals(space), space.op.result(space.dtype).numpy
        for chunk in self.chunks:
            columns = space.columns(chunk)
            operands = [column.values for column in columns]
            try:
                got = np.asarray(_program(engine, space.op, space.dtype, operands[0].size)([operands])[0])
            except Exception as error:
                return self._judged(engine, space, [operand[:1] for operand in operands], error), True
            if (got.shape, got.dtype) != (operands[0].shape, result_type):
                return self._judged(engine, space, operands, got[None]), True
            totals.add(chunk, columns, got, screen(columns, got))
        *operands, got = totals.witnesses() or [*(operand[:1] for operand in operands), got[:1]]
        result = self._judged(engine, space, operands, got[None])
        upheld = _take_counts(result, totals)
        result.sweep = totals.record()
        result.input_digest = hashlib.sha256(repr(self._inputs()).encode()).hexdigest()[:16]
        result.output_digest = f"{totals.digest % 2**64:016x}"
        for finding in result.findings:
            finding.family = "exhaustive" if space.exhaustive else "sample"
        return result, upheld

    def _inputs(self) -> tuple[object, ...]:
        return self.op, self.dtype, self.chunks, self.samples and (self.samples, self.seed)

    def _judged(
        self, engine: Engine, space: Space, operands: Sequence[Array], outcome: Outcome
    ) -> CaseResult:
        trial = trial_of_arrays(space.op, operands)
        case = Case(space.op, space.dtype, SWEEP_FORM)
        return judge_case(engine, case, [trial], {trial: outcome}, self.pedantic)


def _take_counts(result: CaseResult, totals: Totals) -> bool:
    """Gives the witnesses' findings the counts of the whole piece. Says whether both agree."""
    screened = {kind: totals.verdicts[verdict] for verdict, kind in KINDS.items() if totals.verdicts[verdict]}
    confirmed = {finding.kind: finding.count for finding in result.findings}
    upheld = confirmed.keys() == screened.keys() and sum(confirmed.values()) >= totals.first_wrong
    for finding in result.findings:
        finding.count = screened.get(finding.kind, finding.count)
    result.values, result.undecided = totals.judged, totals.undecided
    result.counted = {name: totals.verdicts[code] for code, name in COUNTED.items() if totals.verdicts[code]}
    return upheld


@lru_cache(2)
def _record(name: str, meaning: str | None) -> Elementwise:
    op = OPS[name].meaning(meaning)
    assert isinstance(op, Elementwise)
    return op


@lru_cache(4)
def _program(engine: Engine, op: Elementwise, dtype: DType, length: int) -> Program:
    operands = tuple(Parameter((length,), each) for each in op.dtypes_of_operands(dtype))
    return engine.compile([Call(op, operands)])
