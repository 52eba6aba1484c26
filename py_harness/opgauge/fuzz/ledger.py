"""Keeps count of a campaign's programs, and one example of each fault."""

import hashlib
from collections import Counter

import numpy as np
from msgspec.structs import replace

from opgauge.expectations import Expectations
from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.tour import pairs_of
from opgauge.fuzz.faults import Fault, Key, key_of
from opgauge.fuzz.visiting import Visit
from opgauge.results.fuzzed import joined_cases
from opgauge.results.model import FUZZ_FORM, PROGRAMS, CaseResult, Drawing, Fuzzed
from opgauge.shrink.listing import listing
from opgauge.shrink.storing import to_bytes


class Ledger:
    def __init__(self, aim: Aim, known: Expectations) -> None:
        self._aim, self._known = aim, known
        self.programs = self._ops = self._reach = 0
        self.refusals: Counter[str] = Counter()
        self._pairs: set[tuple[str, str]] = set()
        self._values: Counter[str] = Counter()
        self._undecided: Counter[str] = Counter()
        # By the key that a fault has when it is met: its simplest form so far, and how often it was met.
        self._faults: dict[Key, Fault] = {}
        self._hits: Counter[Key] = Counter()

    def count(self, index: int, visit: Visit) -> None:
        self._reach = max(self._reach, index + 1)
        if visit.refusal is not None:
            self.refusals[visit.refusal.partition("\n")[0]] += 1
            return
        self.programs += 1
        self._ops += visit.ops
        self._pairs |= visit.pairs
        self._values.update(visit.values)
        self._undecided.update(visit.undecided)

    def meet(self, fault: Fault) -> bool:
        """Says whether it is worth shrinking on: the first of its case or, if known, of its causes."""
        _, causes = key = key_of(fault, self._known)
        is_known = all(reason is not None for reason, _ in causes)
        is_familiar = key in self._faults or (is_known and any(causes == met for _, met in self._faults))
        self._hits[key] += 1
        self._faults.setdefault(key, fault)
        return not is_familiar

    def settle(self, met: Fault, simpler: Fault) -> None:
        self._faults[key_of(met, self._known)] = simpler

    def cases(self) -> list[CaseResult]:
        """One for each dtype of the outputs, and one for each set of ops that has a fault."""
        cases = [
            _of_outputs(dtype, values, self._undecided[dtype]) for dtype, values in (+self._values).items()
        ]
        if not cases and self.refusals:
            case = _of_outputs(next(iter(self._aim.dtypes)).name, 0, 0)
            cases.append(replace(case, status="unsupported", reason=self.refusals.most_common(1)[0][0]))
        for key, fault in self._faults.items():
            case, example = self._known.apply(fault.case), fault.witness.example
            drawing = Drawing(fault.index, self._hits[key], listing(fault.witness), to_bytes(example))
            cases.append(replace(case, findings=[replace(each, drawing=drawing) for each in case.findings]))
        return joined_cases(cases)

    def fuzzed(self) -> Fuzzed:
        # In an order that no seed changes, so that shards and runs can be compared.
        aim = self._aim
        pairs = sorted((producer.name, consumer.name) for producer, consumer in pairs_of(aim))
        return Fuzzed(
            aim=hashlib.sha256(repr([aim.seed, aim.op_names, aim.dtype_names]).encode()).hexdigest()[:16],
            reach=self._reach,
            programs=self.programs,
            refused=self.refusals.total(),
            ops=self._ops,
            pairs=len(pairs),
            pairs_met=np.packbits(np.array([pair in self._pairs for pair in pairs], bool)).tobytes(),
        )


def _of_outputs(dtype: str, values: int, undecided: int) -> CaseResult:
    return CaseResult(
        id=f"{PROGRAMS}/{dtype}/{FUZZ_FORM}",
        op=PROGRAMS,
        dtype=dtype,
        form=FUZZ_FORM,
        status="pass",
        values=values,
        undecided=undecided,
    )
