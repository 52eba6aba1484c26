"""Judges a module: its outputs by their spread, each op alone by its rule, and then what is at fault."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from opgauge import __version__
from opgauge.dtypes import Array
from opgauge.engines.flushing import XLA_FLUSHES
from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.models import cases
from opgauge.models.arithmetic import Arithmetic, Freedom, Nearest
from opgauge.models.costs import costliest
from opgauge.models.device import Device, Failure
from opgauge.models.each_op import Survey, Surveyor
from opgauge.models.faults import Fault
from opgauge.models.meaning.outcomes import wide
from opgauge.models.measurement import Measurement
from opgauge.models.module import Module
from opgauge.models.narrowing import Narrowing
from opgauge.models.oracle import Oracle
from opgauge.models.progress import Progress
from opgauge.models.seeded import seeded_inputs
from opgauge.models.steps import Step, leaves, nested_like, types_of
from opgauge.models.verdict import Cost, Mention, Status, Verdict, share_judged
from opgauge.results.model import ELSEWHERE, FORMAT, CaseResult, Environment, Results
from opgauge.results.ranking import bucketed

# A pass needs this share of the outputs to be judged. On a user's own inputs NaN may well be the right
# answer, so there it needs the share to be decided, and only the smaller one to be numbers.
_LEAST_JUDGED, _LEAST_NUMBERS = 0.5, 0.1
# Seeded inputs that make a greater share of the outputs NaN or infinite give way to others.
_MOST_NOT_FINITE = 0.1


@dataclass(frozen=True)
class Request:
    module: Module
    known: Expectations
    # Without them, the seed makes some.
    inputs: Sequence[Array] | None = None
    seed: int = 0
    backend: str = "cpu"


def judge_on_device(request: Request, device: Device, progress: Progress) -> Verdict:
    judging = _Judging(request, device, progress)
    main, arguments = request.module.main, judging.arguments
    progress.begin("the engine runs the module")
    got = device.run(request.module.text, leaves(arguments), main.outputs)

    progress.begin("judging each op alone")
    surveyor = Surveyor(judging.oracle, device)
    nearest = judging.oracle.evaluate(main, arguments, Nearest(), surveyor)
    survey = judging.survey = surveyor.finish(with_unreached=isinstance(got, Failure))
    if isinstance(got, Failure):
        faults = list(survey.failures.values()) or judging.narrowed(got)
        return judging.verdict([*survey.faults.values(), *faults], [], [])

    judging.oracle.allow_for(survey.rounding_errors())
    outputs, faults = judging.measure(got, nearest), list(survey.faults.values())
    if _any_wrong(outputs) and all(case.status != "fail" for case in judging.op_cases(faults)):
        # A known fault must not hide a new one, so its op's results are taken as they come.
        judging.oracle.borrowed.update(survey.faults)
        rest = judging.oracle.measure(main, arguments, got) if faults else outputs
        if _any_wrong(rest):
            faults += judging.narrowed(rest)
    return judging.verdict(faults, outputs, got)


def judge_outputs(request: Request, got: Sequence[Array], progress: Progress) -> Verdict:
    judging = _Judging(request, None, progress)
    outputs = judging.measure(got, None)
    faults = (
        [Fault([], request.module.main, leaves(judging.arguments), outputs)] if _any_wrong(outputs) else []
    )
    return judging.verdict(faults, outputs, got)


def _any_wrong(outputs: Sequence[Measurement]) -> bool:
    return any(each.wrong for each in outputs)


def _share_not_finite(outputs: Sequence[Any]) -> float:
    arrays = leaves(outputs)
    count = sum(int(np.sum(~np.isfinite(each))) for each in arrays)
    return count / max(sum(int(each.size) for each in arrays), 1)


class _Judging:
    def __init__(self, request: Request, device: Device | None, progress: Progress) -> None:
        self._request, self._device, self._progress, self._module = request, device, progress, request.module
        if not types_of(self._module.main.outputs):
            raise UsageError(f"{self._module.name} has no output to judge")
        flushes = device.flushes if device else XLA_FLUSHES[request.backend]
        self.oracle = Oracle(self._module, device, Freedom(request.backend, flushes), progress.tick)
        self.survey = Survey()
        progress.begin("working out the right values")
        self.arguments, self._right = self._arguments_and_right_values()

    def measure(self, got: Sequence[Array], nearest: Sequence[Any] | None) -> list[Measurement]:
        self._progress.begin("measuring how far rounding moves the outputs")
        return self.oracle.measure(self._module.main, self.arguments, got, self._right, nearest)

    def narrowed(self, evidence: Failure | Sequence[Measurement]) -> list[Fault]:
        """Up to the first that is not known."""
        assert self._device is not None
        self._progress.begin("looking for the smallest group of ops at fault")
        whole = Fault([], self._module.main, leaves(self.arguments), evidence)
        faults = []
        for fault in Narrowing(self.oracle, self._device, whole).faults(self.arguments):
            faults.append(fault)
            case = replace(
                cases.case_for(self._module, fault), findings=cases.findings_of(self._module, [fault])
            )
            if not self._request.known.explains(case):
                break
        return faults

    def op_cases(self, faults: Sequence[Fault]) -> list[CaseResult]:
        single = [fault for fault in faults if len(fault.steps) == 1]
        return list(map(self._request.known.apply, cases.op_cases(self._module, self.survey, single)))

    def verdict(
        self, faults: Sequence[Fault], outputs: Sequence[Measurement], got: Sequence[Array]
    ) -> Verdict:
        of_ops, whole = self.op_cases(faults), self._whole_case(faults, outputs, got)
        status = self._status([*of_ops, whole], outputs)
        if not whole.findings and (not outputs or _any_wrong(outputs)):
            culprits = ", ".join(case.op for case in of_ops if case.findings)
            whole.status = "known" if status == "known" else "fail"
            whole.reason = (
                f"{'the outputs are wrong' if outputs else 'it does not run'}, because of {culprits}"
            )
        elif status == "undecided":
            whole.status = "fail"
            whole.reason = f"only {share_judged(outputs):.0%} of the outputs could be judged"
        places: dict[str, list[str]] = {}
        for fault in faults:
            of_case = places.setdefault(cases.case_for(self._module, fault).id, [])
            of_case += map(self._module.place, fault.steps)
        results = Results(
            format=FORMAT,
            environment=self._environment(),
            cases=sorted([*of_ops, whole], key=lambda case: case.id),
        )
        seeded = f"inputs from seed {self._request.seed}"
        return Verdict(
            name=self._module.name,
            status=status,
            results=results,
            outputs=outputs,
            got=got,
            right=[wide(each) for each in leaves(self._right)],
            inputs=seeded if self._request.inputs is None else "your inputs",
            ops_judged=len(self.survey.records),
            lacking=[self._mention(step) for step in self.oracle.lacking],
            not_alone=[self._mention(step) for step in self.survey.failures if outputs],
            costs=self._costs() if outputs else [],
            places=places,
        )

    def _costs(self) -> list[Cost]:
        self._progress.begin("finding the ops that cost the most accuracy")
        costs = costliest(self.oracle, self.arguments, self._right, self.survey.records)
        return [Cost(self._mention(steps[0]), len(steps), error) for steps, error in costs]

    def _whole_case(
        self, faults: Sequence[Fault], outputs: Sequence[Measurement], got: Sequence[Array]
    ) -> CaseResult:
        whole = cases.whole_case(self._module)
        groups = bucketed(
            (fault for fault in faults if len(fault.steps) != 1), lambda fault: tuple(fault.ops)
        )
        whole.findings = [
            each for alike in groups.values() for each in cases.findings_of(self._module, alike)
        ]
        whole.values = sum(each.judged for each in outputs)
        whole.undecided = sum(each.size - each.judged for each in outputs)
        whole.input_digest = cases.digest_of(leaves(self.arguments))
        whole.output_digest = cases.digest_of(got)
        return self._request.known.apply(whole)

    def _status(self, judged: Sequence[CaseResult], outputs: Sequence[Measurement]) -> Status:
        if any(case.status == "fail" for case in judged):
            return "wrong" if outputs else "blocked"
        size = sum(each.size for each in outputs)
        decided = size - sum(each.undecided for each in outputs)
        least = _LEAST_JUDGED if self._request.inputs is None else _LEAST_NUMBERS
        if outputs and (decided < _LEAST_JUDGED * size or share_judged(outputs) < least):
            return "undecided"
        return "within rounding" if outputs and not _any_wrong(outputs) else "known"

    def _environment(self) -> Environment:
        seed, backend = self._request.seed, self._request.backend
        if self._device:
            return replace(self._device.environment, seed=seed)
        return Environment(
            engine=ELSEWHERE, backend=backend, device=backend, versions={"opgauge": __version__}, seed=seed
        )

    def _mention(self, step: Step) -> Mention:
        return Mention(step.label, step.types[0].dtype.name if step.types else "", self._module.place(step))

    def _arguments_and_right_values(self) -> tuple[list[Any], list[Any]]:
        main, given = self._module.main, self._request.inputs
        best: tuple[float, list[Any], list[Any]] = 2.0, [], []
        for inputs in seeded_inputs(main, self._request.seed) if given is None else [given]:
            arguments = nested_like([value.type for value in main.parameters], iter(inputs))
            right = self.oracle.evaluate(main, arguments, Arithmetic())
            if (share := _share_not_finite(right)) < best[0]:
                best = share, arguments, right
            if share <= _MOST_NOT_FINITE or not inputs:
                break
        return best[1:]
