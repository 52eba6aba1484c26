"""Holds an engine's outputs for one trial against the oracle's answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import ALL, INT64, Array, DType
from opgauge.judge.grading import ANNEX_G, SUBNORMAL, UNJUDGED, ZERO_SIGN
from opgauge.judge.verdicts import Rules, measured_errors, verdicts
from opgauge.judge.wrong import Grain, WrongElements, shown_inputs
from opgauge.numerics.exact import FULL_PRECISION
from opgauge.numerics.rounding import as_dtype, canonical_bits, flushed
from opgauge.oracle import programs
from opgauge.oracle.answer import Answer, joined
from opgauge.oracle.rowwise import RowOracle, oracle_of
from opgauge.program import Type
from opgauge.table.record import Elementwise, Lanewise
from opgauge.table.rows import Rows

COUNTED = {SUBNORMAL: "subnormal", ANNEX_G: "annex_g"}
_KNOWN_TYPES = [dtype.numpy for dtype in ALL]


class Mismatch(NamedTuple):
    """An output of another shape or dtype than is due."""

    kind: Literal["shape", "dtype"]
    got: str
    want: str
    message: str | None = None


@dataclass
class Assessment:
    mismatches: list[Mismatch] = field(default_factory=list)
    wrong: list[WrongElements] = field(default_factory=list)
    # The outputs whose values were judged, and how many of their elements got a verdict or could not.
    judged: list[Array] = field(default_factory=list)
    values: int = 0
    undecided: int = 0
    counted: Counter[str] = field(default_factory=Counter)
    budget: float = 0.0
    # -1 if no error was measured.
    max_ulp: float = -1.0
    max_ulp_inputs: list[str] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return not (self.wrong or self.mismatches)


class _Graded(NamedTuple):
    """Flat arrays with an entry per judged element."""

    answer: Answer
    got: Array
    errors: Array
    verdicts: Array
    rows: Array
    places: Array
    positions: Array


def assess(trial: Trial, outputs: Sequence[Array], rules: Rules) -> Assessment:
    """Takes each output's results, stacked by execution."""
    assessment, types = Assessment(), trial.program.output_types
    if len(outputs) != len(types):
        assessment.mismatches.append(Mismatch("shape", f"{len(outputs)} outputs", f"{len(types)} outputs"))
        return assessment
    conformed = [_conformed(trial, got, due, assessment) for got, due in zip(outputs, types, strict=True)]
    usable = {at: got for at, got in enumerate(conformed) if got is not None and got.size}
    assessment.judged = list(usable.values())
    if trial.rows is None:
        _assess_arrays(trial, usable, rules, assessment)
        return assessment
    for output in range(len(types)):
        assessment.budget = max(assessment.budget, oracle_of(trial.rows, output).budget)
        if output in usable:
            _assess_rows(trial, trial.rows, output, usable[output], rules, assessment)
    return assessment


def _conformed(trial: Trial, got: Array, due: Type, assessment: Assessment) -> Array | None:
    """The output in the dtype that is due, if its values can be judged at all."""
    if got.shape != (trial.executions, *due.shape):
        assessment.mismatches.append(Mismatch("shape", str(got.shape[1:]), str(due.shape)))
        return None
    got = np.ascontiguousarray(got, got.dtype if got.dtype.isnative else got.dtype.newbyteorder("="))
    if got.dtype == due.dtype.numpy:
        return got
    # How wide an index is, is the framework's choice.
    if not (due.dtype == INT64 and got.dtype.kind in "iu" and _gives_indices(trial)):
        operands = " and ".join(str(operand.dtype) for operand in trial.program.operands)
        assessment.mismatches.append(Mismatch("dtype", str(got.dtype), due.dtype.name, f"from {operands}"))
    if got.dtype not in _KNOWN_TYPES and got.dtype.kind != "f":
        return None
    with np.errstate(all="ignore"):
        got = got.real if got.dtype.kind == "c" and not due.dtype.is_complex else got
        return as_dtype(got, due.dtype)


def _gives_indices(trial: Trial) -> bool:
    return any(getattr(node.op, "gives_indices", False) for node in trial.program.all_nodes())


def _assess_rows(trial: Trial, rows: Rows, output: int, got: Array, rules: Rules, into: Assessment) -> None:
    assert trial.positions is not None
    oracle, shape = oracle_of(rows, output), got.shape
    places = _without_repeats(oracle, trial.positions.ravel(), got.ravel())
    positions, got = trial.positions.ravel()[places], got.ravel()[places]
    numbers, is_elementwise = positions // oracle.width, isinstance(rows.op, Elementwise)
    flushed_operand = oracle.rows_with_subnormals(rules.excused)[numbers]

    def graded() -> _Graded:
        answer = oracle.answer(positions)
        accepted = _accepted(oracle, positions, got)
        errors, verdict = verdicts(answer, accepted, rules, is_elementwise and flushed_operand)
        return _Graded(answer, got, errors, verdict, numbers, places, positions)

    now = graded()
    # Multiple precision has the last word on every wrong value, and on the largest error.
    largest = measured_errors(oracle.result, got, now.errors, now.verdicts).argmax()
    if oracle.decide(numbers[np.append(np.flatnonzero(now.verdicts >= ZERO_SIGN), largest)]):
        now = graded()
    # A formula that cancels shows itself by moving at a far higher precision.
    if oracle.decide(numbers[_worst_of_each_kind(now, rows.families)], FULL_PRECISION):
        oracle.decide(numbers[now.verdicts >= ZERO_SIGN], FULL_PRECISION)
        now = graded()
    if not is_elementwise and (flushed_operand & (now.verdicts >= ZERO_SIGN)).any():
        zeroed = [flushed(operand, rules.excused) for operand in rows.operands]
        other = RowOracle(rows.op, rows.dtype, zeroed, rows.attributes, rows.outputs[output])
        _excuse_flushing(now, other.answer(positions), _accepted(other, positions, got), rules)
    grain: Grain = "element" if is_elementwise else "lane"
    _record(now, _Source(trial, output, None, grain, rows.operands, shape, rows.families), into)


def _worst_of_each_kind(graded: _Graded, families: Array) -> list[int]:
    worst: dict[tuple[str, int], int] = {}
    wrong = np.flatnonzero(graded.verdicts >= ZERO_SIGN)
    for element in wrong[np.argsort(-graded.errors[wrong], stable=True)].tolist():
        worst.setdefault((families[graded.rows[element]], graded.verdicts[element]), element)
    return list(worst.values())


def _without_repeats(oracle: RowOracle, positions: Array, got: Array) -> Array:
    """The elements to judge. An input that is fed many times is judged once, and again where it differs."""
    bits = got.view(f"u{min(got.itemsize, 8)}").reshape(got.size, -1)
    chosen = np.empty(int(np.prod(oracle.shape)), np.intp)
    chosen[positions] = np.arange(positions.size)
    stands_for = chosen[positions]
    return np.flatnonzero((stands_for == np.arange(positions.size)) | (bits[stands_for] != bits).any(-1))


def _accepted(oracle: RowOracle, positions: Array, got: Array) -> Array:
    """Indices, with each that is as right as the oracle's replaced by it."""
    if not (isinstance(oracle.op, Lanewise) and oracle.op.accepts and oracle.is_index):
        return got
    want = oracle.answer().high.reshape(oracle.shape[0], -1)
    named = want.copy()
    named.reshape(-1)[positions] = got
    accepted = oracle.op.accepts(oracle.wide[0], named, want).reshape(-1)[positions]
    return np.where(accepted & (named.reshape(-1)[positions] == got), want.reshape(-1)[positions], got)


def _excuse_flushing(graded: _Graded, on_zeros: Answer, got: Array, rules: Rules) -> None:
    """A wrong element is only counted if it is right for the operands with their subnormals as zeros."""
    _, verdict = verdicts(replace(on_zeros, free_sign=True), flushed(got, rules.excused), rules)
    graded.verdicts[(graded.verdicts >= ZERO_SIGN) & (verdict < ZERO_SIGN)] = SUBNORMAL


def _assess_arrays(trial: Trial, outputs: dict[int, Array], rules: Rules, into: Assessment) -> None:
    if not outputs:
        return
    program, operands, families = trial.program, trial.operands, np.array(trial.families, object)
    executions = [[operand[at, ...] for operand in operands] for at in range(trial.executions)]

    def record(output: int, identity: str | None, graded: _Graded, shape: tuple[int, ...]) -> None:
        into.budget = max(into.budget, float(np.max(graded.answer.budget, initial=0)))
        _record(graded, _Source(trial, output, identity, "array", operands, shape, families), into)

    def answers(of: Sequence[Sequence[Array]]) -> list[Answer]:
        by_execution = [programs.answers(program, each, rules.meanings) for each in of]
        return list(map(joined, zip(*by_execution, strict=True)))

    if programs.is_judged_by_identities(program) and len(outputs) == len(program.outputs):
        found = [
            programs.residuals(program, each, [got[at] for got in outputs.values()])
            for at, each in enumerate(executions)
        ]
        for same in zip(*found, strict=True):
            got = np.stack([residual.got for residual in same])
            record(
                0, same[0].name, _graded_whole(joined([each.answer for each in same]), got, rules), got.shape
            )
        return
    due, on_zeros = answers(executions), None
    for output, got in outputs.items():
        graded = _graded_whole(due[output], got, rules)
        if (graded.verdicts >= ZERO_SIGN).any() and _has_subnormals(operands, rules.excused):
            on_zeros = on_zeros or answers([[flushed(x, rules.excused) for x in each] for each in executions])
            _excuse_flushing(graded, on_zeros[output].at(graded.places), graded.got, rules)
        record(output, None, graded, got.shape)


def _has_subnormals(operands: Sequence[Array], dtypes: frozenset[DType]) -> bool:
    return not all(np.array_equal(canonical_bits(flushed(x, dtypes)), canonical_bits(x)) for x in operands)


def _graded_whole(answer: Answer, got: Array, rules: Rules) -> _Graded:
    places = np.arange(got.size)
    flat = answer.flat()
    errors, verdict = verdicts(flat, got.ravel(), rules)
    return _Graded(flat, got.ravel(), errors, verdict, places // max(got[0].size, 1), places, places)


class _Source(NamedTuple):
    trial: Trial
    output: int
    identity: str | None
    grain: Grain
    operands: Sequence[Array]
    shape: tuple[int, ...]
    # Of each row.
    families: Array


def _record(graded: _Graded, source: _Source, into: Assessment) -> None:
    answer, verdict = graded.answer, graded.verdicts

    def distinct(chosen: Array) -> int:
        positions = graded.positions[np.broadcast_to(chosen, verdict.shape)]
        return positions.size if source.grain == "array" else int(np.count_nonzero(np.bincount(positions)))

    into.values += distinct(verdict != UNJUDGED)
    into.undecided += distinct(answer.undecided & np.logical_not(answer.free))
    into.counted.update({name: int((verdict == code).sum()) for code, name in COUNTED.items()})
    measured = measured_errors(answer.dtype, graded.got, graded.errors, verdict)
    if measured.size and measured[worst := measured.argmax()] > into.max_ulp:
        into.max_ulp = float(measured[worst])
        into.max_ulp_inputs = shown_inputs(source.grain, source.operands, graded.rows[worst])
    if not (wrong := np.flatnonzero(verdict >= ZERO_SIGN)).size:
        return
    rows = graded.rows[wrong]
    into.wrong.append(
        WrongElements(
            source.trial.program,
            source.output,
            source.identity,
            source.grain,
            source.operands,
            source.shape,
            rows=rows,
            places=graded.places[wrong],
            positions=graded.positions[wrong],
            families=source.families[rows],
            verdicts=verdict[wrong],
            errors=graded.errors[wrong],
            budgets=np.broadcast_to(answer.budget, verdict.shape)[wrong],
            got=as_dtype(graded.got[wrong], answer.dtype) if source.identity else graded.got[wrong],
            want=answer.at(wrong).rounded(),
        )
    )
