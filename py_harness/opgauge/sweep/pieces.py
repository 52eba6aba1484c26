"""One piece of a sweep, as a task for a worker."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from opgauge.cases.case import Case, parameters_for, trial_of
from opgauge.dtypes import BY_NAME, Array, DType
from opgauge.engines.base import Compiled, Engine
from opgauge.engines.float_mode import engines_mode
from opgauge.judge.assessing import COUNTED
from opgauge.judge.elements.describing import with_elements
from opgauge.judge.findings import KINDS
from opgauge.program import Parameter, Program
from opgauge.results.model import SWEEP_FORM, CaseResult
from opgauge.runner.execute import judge_case, rules_of
from opgauge.runner.outcomes import Outcome
from opgauge.sweep.backlog import Backlog
from opgauge.sweep.screening import digester_for, screen_for
from opgauge.sweep.shortcuts import shortcut_for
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
        rules, totals, result_type = rules_of(engine, self.pedantic), Totals(space), space.result.numpy
        screen, digested = screen_for(space, rules, thorough), digester_for(space)
        shortcut = None if thorough else shortcut_for(space, rules, self.chunks)

        def screen_left(operands: Sequence[Array], got: Array) -> None:
            columns = space.columns_of(operands)
            totals.add(columns, got, screen(columns, got))

        backlog = Backlog(space.chunk_size, screen_left)
        for chunk in self.chunks:
            columns = space.columns(chunk)
            operands = [column.values for column in columns]
            try:
                with engines_mode():
                    compiled = _compiled(engine, space.op, space.dtype, operands[0].size)
                    got = np.asarray(compiled([operands])[0])
            except Exception as error:
                return self._judged(engine, space, [operand[:1] for operand in operands], error), True
            if (got.shape, got.dtype) != (operands[0].shape, result_type):
                return self._judged(engine, space, operands, [got[None]]), True
            plain, digest = digested(got)
            totals.count(chunk, columns, digest)
            # The first and the last chunk of an integer span many binades.
            if shortcut is not None and 0 < chunk < space.chunks - 1:
                cleared = shortcut(chunk, columns, plain)
                if cleared.left.size < got.size:
                    totals.add_cleared(columns, got, cleared)
                    if cleared.left.size:
                        backlog.add(operands, got, cleared.left)
                    continue
            totals.add(columns, got, screen(columns, got))
        backlog.flush()
        *operands, got = totals.witnesses() or [*(operand[:1] for operand in operands), got[:1]]
        result = self._judged(engine, space, operands, [got[None]])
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
        feeds = [operand[None] for operand in operands]
        trial = trial_of(_first_output(space.op, parameters_for(feeds)), feeds)
        case = Case(space.op, space.dtype, SWEEP_FORM)
        return judge_case(engine, case, [trial], {trial: outcome}, self.pedantic)


def _take_counts(result: CaseResult, totals: Totals) -> bool:
    """Gives the witnesses' findings the elements of the whole piece. Says whether both agree."""
    screened = {kind: totals.verdicts[verdict] for verdict, kind in KINDS.items() if totals.verdicts[verdict]}
    confirmed = {finding.kind: finding.count for finding in result.findings}
    upheld = confirmed.keys() == screened.keys() and sum(confirmed.values()) >= totals.first_wrong
    elements = {KINDS[verdict]: blocks for verdict, blocks in totals.elements.items()}
    result.findings = [
        with_elements(finding, elements[finding.kind]) if finding.kind in elements else finding
        for finding in result.findings
    ]
    result.ordinary_values = round(totals.ordinary)
    result.values, result.undecided = totals.judged, totals.undecided
    result.counted = {name: totals.verdicts[code] for code, name in COUNTED.items() if totals.verdicts[code]}
    return upheld


@lru_cache(2)
def _record(name: str, meaning: str | None) -> Elementwise:
    op = OPS[name].as_meant({name: meaning or ""})
    assert isinstance(op, Elementwise)
    return op


def _first_output(op: Elementwise, parameters: Sequence[Parameter]) -> Program:
    program = op.program(parameters)
    return replace(program, outputs=program.outputs[:1])


@lru_cache(4)
def _compiled(engine: Engine, op: Elementwise, dtype: DType, length: int) -> Compiled:
    operands = tuple(Parameter((length,), each) for each in op.dtypes_of_operands(dtype))
    return engine.compile([_first_output(op, operands)])
