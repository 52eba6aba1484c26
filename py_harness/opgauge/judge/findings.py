"""From an engine's results for a case to its findings."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from opgauge.cases.case import Case, Sample, Trial
from opgauge.dtypes import INT64, Array
from opgauge.judge.grading import ACCURACY, ANNEX_G, SPECIAL, SUBNORMAL, VALUE, ZERO_SIGN
from opgauge.judge.verdicts import Rules, measured_errors, verdicts
from opgauge.numerics.exact import FULL_PRECISION
from opgauge.numerics.rounding import canonical_bits
from opgauge.oracle.reference import Reference
from opgauge.results.model import CaseResult, Finding, Kind
from opgauge.table.record import Elementwise, Lanewise
from opgauge.text import to_text

KINDS: dict[int, Kind] = {ZERO_SIGN: "zero_sign", ACCURACY: "accuracy", VALUE: "value", SPECIAL: "special"}
COUNTED = {SUBNORMAL: "subnormal", ANNEX_G: "annex_g"}
# The family of a finding that no input is to blame for.
WHOLE_CASE = "all"
LARGEST_ULP = 1e300
_LONGEST_LANE_SHOWN = 64


def shown_inputs(sample: Sample, row: int) -> list[str]:
    """The row's operands as text, if `opgauge check` can take them."""
    op, operands = sample.reference.op, sample.operands
    is_short_lane = isinstance(op, Lanewise) and 0 < operands[0].shape[-1] <= _LONGEST_LANE_SHOWN
    return (
        [to_text(operand[row]) for operand in operands]
        if isinstance(op, Elementwise) or is_short_lane
        else []
    )


class Tally:
    """Gathers the verdicts on the trials of one case."""

    def __init__(self, case: Case, rules: Rules) -> None:
        self._rules = rules
        self._result = CaseResult(
            id=case.id, op=case.op.name, dtype=case.dtype.name, form=case.form, status="pass"
        )
        self._findings: dict[tuple[str, Kind], Finding] = {}
        self._counted: Counter[str] = Counter()
        self._inputs, self._outputs = hashlib.sha256(), hashlib.sha256()

    def result(self) -> CaseResult:
        result = self._result
        result.findings = [self._findings[key] for key in sorted(self._findings)]
        result.counted = dict(sorted((+self._counted).items()))
        result.input_digest, result.output_digest = (
            d.hexdigest()[:16] for d in (self._inputs, self._outputs)
        )
        result.status = "fail" if result.findings else "pass"
        return result

    def add_failure(self, kind: Kind, got: str, want: str, message: str | None = None) -> None:
        """A finding on the call as a whole."""
        self._keep(
            Finding(family=WHOLE_CASE, kind=kind, count=1, inputs=[], got=got, want=want, message=message)
        )

    def add(self, trial: Trial, got: Array) -> None:
        sample, positions = trial.sample, trial.positions
        assert sample is not None and positions is not None
        reference = sample.reference
        for operand in trial.call.bind(trial.feeds, lambda constant: constant):
            self._inputs.update(np.ascontiguousarray(operand).reshape(-1).view(np.uint8))
        self._result.budget_ulp = max(self._result.budget_ulp or 0, reference.budget)
        is_index = isinstance(reference.op, Lanewise) and reference.op.accepts and reference.result == INT64
        if got.shape != positions.shape:
            self.add_failure("shape", str(got.shape[1:]), str(positions.shape[1:]))
        elif got.dtype != reference.result.numpy and not (is_index and got.dtype.kind in "iu"):
            operands = " and ".join(str(operand.dtype) for operand in sample.operands)
            self.add_failure("dtype", str(got.dtype), reference.result.name, f"from {operands}")
        elif got.size:
            self._outputs.update(canonical_bits(got))
            positions, got = _without_repeats(reference, positions.ravel(), got.ravel())
            self._judge(trial, sample, positions, _accepted(reference, positions, got) if is_index else got)

    def _judge(self, trial: Trial, sample: Sample, positions: Array, got: Array) -> None:
        reference, result = sample.reference, self._result
        rows = positions // reference.width

        def assess() -> tuple[Array, Array, Array, list[Array]]:
            error, verdict = verdicts(reference, positions, got, self._rules)
            wrong = np.flatnonzero(verdict >= ZERO_SIGN)
            groups = _groups(wrong, sample.families[rows[wrong]], verdict)
            return error, verdict, measured_errors(reference, got, error, verdict), groups

        error, verdict, measured, groups = assess()
        # Multiple precision has the last word on every wrong value, and on the largest error.
        if reference.refine(rows[np.append(np.flatnonzero(verdict >= ZERO_SIGN), measured.argmax())]):
            error, verdict, measured, groups = assess()
        # A formula that cancels shows itself by moving at a far higher precision.
        witnesses = np.array([group[error[group].argmax()] for group in groups], int)
        if reference.refine(rows[witnesses], FULL_PRECISION):
            reference.refine(rows[verdict >= ZERO_SIGN], FULL_PRECISION)
            error, verdict, measured, groups = assess()

        judged = np.zeros(reference.high.size, bool)
        judged[positions] = True
        if reference.free is not None:
            judged &= ~reference.free.reshape(-1)
        undecided = int((judged & reference.undecided.reshape(-1)).sum())
        result.values += int(judged.sum()) - undecided
        result.undecided += undecided
        for code, name in COUNTED.items():
            self._counted[name] += int((verdict == code).sum())
        worst = measured.argmax()
        if measured[worst] > (-1 if result.max_ulp is None else result.max_ulp):
            result.max_ulp = min(float(measured[worst]), LARGEST_ULP)
            result.max_ulp_inputs = shown_inputs(sample, rows[worst])
        for group in groups:
            worst = group[error[group].argmax()]
            self._keep(
                Finding(
                    family=sample.families[rows[worst]],
                    kind=KINDS[verdict[worst]],
                    count=np.unique(positions[group]).size,
                    inputs=shown_inputs(sample, rows[worst]),
                    got=to_text(got[worst]),
                    want=to_text(reference.rounded(positions[worst : worst + 1])[0]),
                    ulp=min(float(error[worst]), LARGEST_ULP)
                    if verdict[worst] in (ACCURACY, VALUE)
                    else None,
                    message=_whereabouts(trial, sample, positions[worst]),
                )
            )

    def _keep(self, finding: Finding) -> None:
        key = finding.family, finding.kind
        if earlier := self._findings.get(key):
            count = earlier.count + finding.count
            finding = finding if (finding.ulp or 0) > (earlier.ulp or 0) else earlier
            finding.count = count
        self._findings[key] = finding


def _without_repeats(reference: Reference, positions: Array, got: Array) -> tuple[Array, Array]:
    """An input that is fed many times is judged once, and again wherever its result differs."""
    bits = got.view(f"u{min(got.itemsize, 8)}").reshape(got.size, -1)
    chosen = np.empty(reference.high.size, np.intp)
    chosen[positions] = np.arange(positions.size)
    stands_for = chosen[positions]
    keep = (stands_for == np.arange(positions.size)) | (bits[stands_for] != bits).any(-1)
    return (positions, got) if keep.all() else (positions[keep], got[keep])


def _accepted(reference: Reference, positions: Array, got: Array) -> Array:
    """Indices, with each that is as right as the reference's replaced by it."""
    assert isinstance(reference.op, Lanewise) and reference.op.accepts is not None
    want = reference.high.reshape(len(reference.high), -1)
    named = want.copy()
    named.reshape(-1)[positions] = got
    accepted = reference.op.accepts(reference.wide[0], named, want).reshape(-1)[positions]
    return np.where(
        accepted & (named.reshape(-1)[positions] == got), want.reshape(-1)[positions], got.astype(np.int64)
    )


def _groups(wrong: Array, families: Iterable[Any], verdict: Array) -> list[Array]:
    members: dict[tuple[str, int], list[int]] = {}
    for element, family, code in zip(wrong.tolist(), families, verdict[wrong].tolist(), strict=True):
        members.setdefault((family, code), []).append(element)
    return [np.array(group) for group in members.values()]


def _whereabouts(trial: Trial, sample: Sample, position: int) -> str | None:
    reference, notes = sample.reference, []
    if gradient := trial.call.gradient:
        notes.append(f"derivative by operand {gradient.operand + 1}, times the last input")
    if reference.high.ndim > 1:
        element = np.unravel_index(position, reference.high.shape)[1:]
        notes.append(f"element {list(map(int, element))} of the result")
    if sample.unconverted and len({operand.dtype for operand in sample.operands}) > 1:
        notes.append(f"operands of {' and '.join(str(operand.dtype) for operand in sample.operands)}")
    if not shown_inputs(sample, position // reference.width):
        notes.append(
            f"operands of shape {' and '.join(str(operand.shape[1:]) for operand in sample.operands)}"
        )
    return "; ".join(notes) or None
