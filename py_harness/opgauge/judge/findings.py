"""From an engine's results for a case to its findings."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from opgauge.cases.case import Case, Trial
from opgauge.dtypes import Array
from opgauge.judge.assessing import Assessment, assess
from opgauge.judge.grading import ACCURACY, SPECIAL, VALUE, ZERO_SIGN
from opgauge.judge.verdicts import Rules
from opgauge.judge.wrong import WrongElements
from opgauge.numerics.rounding import canonical_bits
from opgauge.results.model import CaseResult, Finding, Kind
from opgauge.text import to_text

KINDS: dict[int, Kind] = {ZERO_SIGN: "zero_sign", ACCURACY: "accuracy", VALUE: "value", SPECIAL: "special"}
# The family of a finding that no input is to blame for.
WHOLE_CASE = "all"
LARGEST_ULP = 1e300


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

    def add(self, trial: Trial, outputs: Sequence[Array], assessment: Assessment | None = None) -> Assessment:
        """Takes each output's results, stacked by execution, and their assessment if it has been made."""
        for operand in trial.program.bind(trial.feeds, lambda constant: constant):
            self._inputs.update(np.ascontiguousarray(operand).reshape(-1).view(np.uint8))
        assessment, result = assessment or assess(trial, outputs, self._rules), self._result
        for judged in assessment.judged:
            self._outputs.update(canonical_bits(judged))
        for kind, got, want, message in assessment.mismatches:
            self.add_failure(kind, got, want, message)
        result.budget_ulp = max(result.budget_ulp or 0, assessment.budget)
        result.values += assessment.values
        result.undecided += assessment.undecided
        self._counted.update(assessment.counted)
        if assessment.max_ulp > (-1 if result.max_ulp is None else result.max_ulp):
            result.max_ulp = min(assessment.max_ulp, LARGEST_ULP)
            result.max_ulp_inputs = assessment.max_ulp_inputs
        for wrong in assessment.wrong:
            for group in wrong.groups():
                self._keep(finding_of(wrong, group))
        return assessment

    def _keep(self, finding: Finding) -> None:
        key = finding.family, finding.kind
        if earlier := self._findings.get(key):
            count = earlier.count + finding.count
            finding = finding if (finding.ulp or 0) > (earlier.ulp or 0) else earlier
            finding.count = count
        self._findings[key] = finding


def finding_of(wrong: WrongElements, group: Array) -> Finding:
    """For some of the elements, which are of one family and kind."""
    worst = group[wrong.errors[group].argmax()]
    verdict = wrong.verdicts[worst]
    return Finding(
        family=wrong.families[worst],
        kind=KINDS[verdict],
        count=np.unique(wrong.positions[group]).size,
        inputs=wrong.inputs(worst),
        got=to_text(wrong.got[worst]),
        want=to_text(wrong.want[worst]),
        ulp=min(float(wrong.errors[worst]), LARGEST_ULP) if verdict in (ACCURACY, VALUE) else None,
        message=wrong.whereabouts(worst),
    )
