"""The share of planted faults that a default run catches: `python -m tools.benchmarks.detection`."""

import sys
from collections.abc import Sequence

import numpy as np

from opgauge.cases.call import Call
from opgauge.cases.drawn import LARGE_FORMS
from opgauge.cases.forms import forms_of
from opgauge.dtypes import BY_NAME, Array
from opgauge.results.model import ON_ELEMENTS
from opgauge.runner.execute import run_forms
from opgauge.table.promotion import type_name
from opgauge.table.registry import OPS
from opgauge.testing.exact_engine import ExactEngine

from .baseline import baseline_catches
from .faults import FAULTS, Fault


class FaultyEngine(ExactEngine):
    def __init__(self, fault: Fault) -> None:
        super().__init__()
        self._fault = fault

    def results(self, call: Call, operands: Sequence[Array]) -> list[Array]:
        results, *others = super().results(call, operands)
        is_mixed = getattr(call.op, "promotes", None) and len(set(map(type_name, call.operands))) > 1
        if is_mixed or not self._fault.applies(call):
            return [results, *others]
        with np.errstate(all="ignore"):
            for execution in range(len(results)):
                values = [operand[execution, ...] for operand in operands]
                wrong = self._fault.kernel(results[execution, ...], *values, **call.last.attributes)
                results[execution] = np.asarray(wrong).astype(results.dtype)
        return [results, *others]


def opgauge_catches(fault: Fault) -> bool:
    """Only a wrong value counts: an error might come from the planted kernel itself."""
    engine, op, dtype = FaultyEngine(fault), OPS[fault.op], BY_NAME[fault.dtype]
    forms = forms_of(op, dtype, engine.features)
    # Most faults show before the large forms have to run.
    stages = ([form for form in forms if (form in LARGE_FORMS) == is_large] for is_large in (False, True))
    cases = (case for stage in stages for case in run_forms(engine, op, dtype, stage))
    return any(finding.kind in ON_ELEMENTS for case in cases for finding in case.findings)


def main() -> int:
    print(f"{'fault':<56}{'opgauge':<9}baseline")
    caught = []
    for fault in FAULTS:
        both = (
            opgauge_catches(fault),
            baseline_catches(FaultyEngine(fault), OPS[fault.op], BY_NAME[fault.dtype]),
        )
        print(
            f"{fault.name:<56}" + "".join(f"{'caught' if each else 'missed':<9}" for each in both), flush=True
        )
        caught.append(both)
    for name, count in zip(("opgauge", "baseline"), np.sum(caught, 0), strict=True):
        print(f"{name} catches {count} of {len(FAULTS)} ({count / len(FAULTS):.0%})")
    return int(not all(by_opgauge for by_opgauge, _ in caught))


if __name__ == "__main__":
    sys.exit(main())
