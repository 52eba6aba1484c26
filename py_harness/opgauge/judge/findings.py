"""From an engine's results for a case to its findings."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from opgauge.cases.case import Case, Trial
from opgauge.dtypes import Array
from opgauge.judge.assessing import Assessment, assess
from opgauge.judge.elements.describing import LARGEST_ULP, finding_from, rejoined, with_elements
from opgauge.judge.elements.record import Elements
from opgauge.judge.elements.taking import elements_in, failed_call, ordinary_share_of, steps_of
from opgauge.judge.grading import ACCURACY, SPECIAL, VALUE, ZERO_SIGN
from opgauge.judge.verdicts import Rules
from opgauge.judge.wrong import WrongElements
from opgauge.numerics.rounding import canonical_bits
from opgauge.results.model import CaseResult, Finding, Kind

KINDS: dict[int, Kind] = {ZERO_SIGN: "zero_sign", ACCURACY: "accuracy", VALUE: "value", SPECIAL: "special"}
# The family of a finding that no input is to blame for.
WHOLE_CASE = "all"


class Tally:
    """Gathers the verdicts on the trials of one case."""

    def __init__(self, case: Case, rules: Rules) -> None:
        self._rules = rules
        self._result = CaseResult(
            id=case.id, op=case.op.name, dtype=case.dtype.name, form=case.form, status="pass"
        )
        self._wrong: dict[tuple[str, Kind], list[Elements]] = defaultdict(list)
        self._failures: list[Finding] = []
        # Each trial, with how many of its results were judged.
        self._judged: list[tuple[Trial, int]] = []
        self._counted: Counter[str] = Counter()
        self._inputs, self._outputs = hashlib.sha256(), hashlib.sha256()

    def result(self) -> CaseResult:
        result = self._result
        result.findings = [*self._failures, *(finding_from(*key, each) for key, each in self._wrong.items())]
        result.findings = rejoined(result)
        if self._wrong:
            shares = (values * ordinary_share_of(trial) for trial, values in self._judged if values)
            steps = steps_of(self._judged[0][0].program)
            result.ordinary_values, result.steps = round(sum(shares)), steps if len(steps) > 1 else []
        result.counted = dict(sorted((+self._counted).items()))
        result.input_digest, result.output_digest = (
            d.hexdigest()[:16] for d in (self._inputs, self._outputs)
        )
        result.status = "fail" if result.findings else "pass"
        return result

    def add_failure(
        self, kind: Kind, got: str, want: str, message: str | None = None, trial: Trial | None = None
    ) -> None:
        self._failures.append(failure(kind, got, want, message, trial))

    def add(self, trial: Trial, outputs: Sequence[Array], assessment: Assessment | None = None) -> Assessment:
        """Takes each output's results, stacked by execution, and their assessment if it has been made."""
        for operand in trial.program.bind(trial.feeds, lambda constant: constant):
            self._inputs.update(np.ascontiguousarray(operand).reshape(-1).view(np.uint8))
        assessment, result = assessment or assess(trial, outputs, self._rules), self._result
        for judged in assessment.judged:
            self._outputs.update(canonical_bits(judged))
        for kind, got, want, message in assessment.mismatches:
            self.add_failure(kind, got, want, message, trial)
        self._judged.append((trial, assessment.values))
        result.budget_ulp = max(result.budget_ulp or 0, assessment.budget)
        result.values += assessment.values
        result.undecided += assessment.undecided
        self._counted.update(assessment.counted)
        if assessment.max_ulp > (-1 if result.max_ulp is None else result.max_ulp):
            result.max_ulp = min(assessment.max_ulp, LARGEST_ULP)
            result.max_ulp_inputs = assessment.max_ulp_inputs
        for wrong in assessment.wrong:
            for group in wrong.groups():
                self._wrong[_key_of(wrong, group)].append(elements_in(wrong, group))
        return assessment


def failure(
    kind: Kind, got: str, want: str, message: str | None = None, trial: Trial | None = None
) -> Finding:
    """A finding on the call as a whole. A model makes no invalid call."""
    finding = Finding(family=WHOLE_CASE, kind=kind, count=1, inputs=[], got=got, want=want, message=message)
    finding.ordinary = trial is None or trial.expects == "values"
    return finding if trial is None else with_elements(finding, [failed_call(trial)])


def finding_of(wrong: WrongElements, group: Array) -> Finding:
    """For some of the elements, which are of one family and kind."""
    return finding_from(*_key_of(wrong, group), [elements_in(wrong, group)])


def _key_of(wrong: WrongElements, group: Array) -> tuple[str, Kind]:
    return str(wrong.families[group[0]]), KINDS[wrong.verdicts[group[0]]]
