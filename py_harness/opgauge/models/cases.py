"""A judged module as the cases of a results file: one for each op and dtype, and one for the outputs."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from opgauge.dtypes import Array, DType
from opgauge.judge.elements.building import of_arrays, of_elementwise
from opgauge.judge.elements.describing import LARGEST_ULP, finding_from
from opgauge.judge.elements.record import Elements
from opgauge.judge.findings import KINDS
from opgauge.models.arrays import npz_of
from opgauge.models.by_rule import operands_at
from opgauge.models.device import Failure
from opgauge.models.each_op import Survey
from opgauge.models.faults import Fault
from opgauge.models.meaning.elementwise import table_name
from opgauge.models.meaning.folds import combiner_of
from opgauge.models.measurement import Measurement
from opgauge.models.module import Module
from opgauge.models.steps import Step, types_of
from opgauge.numerics.rounding import canonical_bits
from opgauge.results.model import MODEL_FORM, CaseResult, Finding, Kind

# The op of the case that stands for the module's outputs, and the family of every finding.
WHOLE = "model"
_MOST_KEPT_BYTES = 2**24
_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "maximum": "max",
    "minimum": "min",
    "and": "all",
    "or": "any",
}


def op_of(step: Step) -> str:
    """As the op table names it, so that the same expectations hold."""
    if step.meaning == "reduce" and (name := _REDUCTIONS.get(combiner_of(step) or "")):
        return name
    return table_name(step)


def new_case(op: str, dtype: DType) -> CaseResult:
    return CaseResult(
        id=f"{op}/{dtype}/{MODEL_FORM}", op=op, dtype=dtype.name, form=MODEL_FORM, status="pass"
    )


def digest_of(arrays: Iterable[Array]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(canonical_bits(array))
    return digest.hexdigest()[:16]


def op_cases(module: Module, survey: Survey, faults: Sequence[Fault]) -> list[CaseResult]:
    """`faults` are of one op each."""
    cases: dict[tuple[str, DType], CaseResult] = {}

    def case_of(step: Step) -> CaseResult:
        key = op_of(step), step.dtype
        return cases.setdefault(key, new_case(*key))

    for step, record in survey.records.items():
        case = case_of(step)
        case.values += record.values - record.undecided
        case.undecided += record.undecided
        case.max_ulp = min(max(case.max_ulp or 0, record.largest_ulps), LARGEST_ULP)
    alike = defaultdict(list)
    for fault in faults:
        alike[op_of(fault.steps[0]), fault.steps[0].dtype].append(fault)
    for of_case in alike.values():
        case = case_of(of_case[0].steps[0])
        case.findings, case.status = findings_of(module, of_case), "fail"
    return list(cases.values())


def findings_of(module: Module, faults: Sequence[Fault]) -> list[Finding]:
    """For faults of the same ops. Each finding keeps the first piece that shows it."""
    findings: dict[str, Finding] = {}
    blocks: dict[Kind, list[tuple[Fault, Elements]]] = defaultdict(list)
    for fault in faults:
        if not isinstance(fault.evidence, Failure):
            for output, measurement in enumerate(fault.evidence):
                for verdict in np.unique(measurement.wrong.verdicts):
                    blocks[KINDS[verdict]].append(
                        (fault, _elements(module, fault, output, measurement, verdict))
                    )
        elif (failure := fault.evidence).message not in findings:
            fields = {"count": 1, "inputs": [], "got": failure.got, "want": "a result", "ordinary": True}
            finding = Finding(family=WHOLE, kind=failure.kind, message=failure.message, **fields)  # type: ignore[arg-type]
            findings[failure.message] = _with_piece(module, finding, fault)
    for kind, of_kind in blocks.items():
        findings[kind] = _with_piece(
            module, finding_from(WHOLE, kind, (each for _, each in of_kind)), of_kind[0][0]
        )
    return list(findings.values())


def _with_piece(module: Module, finding: Finding, fault: Fault) -> Finding:
    finding = replace(finding, ops=fault.ops)
    text = module.text_of([fault.piece]) if fault.steps else module.text
    if len(text) + sum(each.nbytes for each in fault.arguments) > _MOST_KEPT_BYTES:
        return finding if len(text) > _MOST_KEPT_BYTES else replace(finding, module=text)
    return replace(finding, module=text, module_inputs=npz_of(fault.arguments))


def _elements(module: Module, fault: Fault, output: int, measurement: Measurement, verdict: int) -> Elements:
    wrong = measurement.wrong
    chosen = wrong.verdicts == verdict
    results = (
        wrong.got[chosen],
        wrong.want[chosen],
        np.nan_to_num(wrong.ulps[chosen], nan=np.inf, posinf=np.inf),
    )
    note = (
        "at " + ", ".join(dict.fromkeys(map(module.place, fault.steps)))
        if fault.steps
        else f"output {output}"
    )
    if fault.operands and (columns := operands_at(fault.steps[0], fault.operands, wrong.places[chosen])):
        return of_elementwise(columns, *results, note=note)
    length = None
    if len(fault.steps) == 1 and fault.steps[0].meaning == "reduce":
        length = fault.steps[0].operands[0].size // max(measurement.size, 1)
    operands = [each[None] for each in fault.arguments] if fault.steps else []
    return of_arrays(operands, np.zeros(chosen.sum(), np.intp), *results, length, note=note)


def whole_case(module: Module) -> CaseResult:
    dtypes = [each.dtype for each in types_of(module.main.outputs)]
    return new_case(WHOLE, next((dtype for dtype in dtypes if dtype.is_inexact), dtypes[0]))


def case_for(module: Module, fault: Fault) -> CaseResult:
    """The one that its findings belong to."""
    if len(fault.steps) != 1:
        return whole_case(module)
    return new_case(op_of(fault.steps[0]), fault.steps[0].dtype)
