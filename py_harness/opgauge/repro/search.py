"""Finds a finding again, and then the smallest call that still shows it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import BY_NAME
from opgauge.repro.probe import Probe
from opgauge.repro.tasks import Attempt, ListProbes, Locate, Witness
from opgauge.results.causes import cause_of
from opgauge.results.merge import SWEEP_FORM
from opgauge.results.model import CaseResult, Environment, Finding
from opgauge.results.ranking import ON_ELEMENTS
from opgauge.runner.batches import died
from opgauge.runner.workers import Death, Task, Workers
from opgauge.table.record import Elementwise, Lanewise
from opgauge.table.registry import OPS
from opgauge.text import from_text

# Every length to past the widest vector, since a tail loop may differ from the body.
_LENGTHS = (*range(1, 68), *(2**power for power in range(7, 17)))
# Shrinking stops after this many attempts. One that ends the worker counts as several.
_EFFORT = 400
_EFFORT_OF_DEATH = {"crash": 15, "timeout": 50}


class Search:
    def __init__(
        self, workers: Workers, environment: Environment, case: CaseResult, finding: Finding
    ) -> None:
        self._workers, self._environment = workers, environment
        self._case, self._finding = case, finding
        self._op = OPS[case.op]
        self._effort = _EFFORT

    def smallest(self) -> Witness | None:
        """None if the finding does not occur any more."""
        if self._finding.kind not in ON_ELEMENTS:
            witness = self._failing_execution()
            return witness and (witness if witness.probe.expects == "error" else self._cut_down(witness))
        if self._case.form == SWEEP_FORM:
            return self._first(_repeated(self._probe_of_inputs(), _LENGTHS[-1]))
        witness = self.perform(Locate(self._case, self._environment.seed, self._finding))
        if not isinstance(witness, Witness):
            return None
        if isinstance(self._op, Elementwise):
            return self._first(_alone_then_repeated(witness)) or witness
        if isinstance(self._op, Lanewise):
            witness = self._first(_own_lane(witness)) or witness
        return self._cut_down(witness)

    def perform(self, task: Task[Any]) -> Any:
        ((_, outcome),) = self._workers.results(deque([task]))
        return outcome

    def _attempt(self, probes: Sequence[Probe]) -> Witness | None:
        outcome = self.perform(Attempt(probes, self._environment.pedantic))
        self._effort -= 1
        if isinstance(outcome, Death):
            self._effort -= _EFFORT_OF_DEATH[outcome.kind]
            outcome = [
                Witness(probes[0], died(self._case.op, self._case.dtype, "given", outcome).findings[0])
            ]
        return next((witness for witness in outcome if self._is_same_fault(witness)), None)

    def _is_same_fault(self, witness: Witness) -> bool:
        found, wanted = witness.finding, self._finding
        if found.kind != wanted.kind:
            return False
        if found.kind == "error":
            return cause_of(found.message or "", self._case.op) == cause_of(
                wanted.message or "", self._case.op
            )
        if found.kind not in ON_ELEMENTS:
            return True
        # Cutting a lane changes its result. An element keeps its own.
        return witness.index is not None and (
            found.got == wanted.got or not isinstance(self._op, Elementwise)
        )

    def _first(self, probes: Iterable[Probe]) -> Witness | None:
        for probe in probes:
            if self._effort <= 0:
                break
            if witness := self._attempt([probe]):
                return witness
        return None

    def _probe_of_inputs(self) -> Probe:
        assert isinstance(self._op, Elementwise)
        dtypes = self._op.dtypes_of_operands(BY_NAME[self._case.dtype])
        operands = [from_text(text, dtype) for text, dtype in zip(self._finding.inputs, dtypes, strict=True)]
        return Probe(self._case.op, operands, ["parameter"] * len(operands))

    def _failing_execution(self) -> Witness | None:
        for probes in self.perform(ListProbes(self._case, self._environment.seed)):
            if self._attempt(probes[:1]) is None:
                if len(probes) == 1 or self._attempt(probes) is None:
                    continue
                while len(probes) > 1:
                    half = len(probes) // 2
                    probes = probes[:half] if self._attempt(probes[:half]) else probes[half:]
            return self._attempt(probes[:1])
        return None

    def _cut_down(self, witness: Witness) -> Witness:
        while smaller := self._first(_cuts(witness.probe)):
            witness = smaller
        return witness


def _repeated(
    element: Probe, longest: int, shapes: Sequence[tuple[int, ...]] | None = None
) -> Iterator[Probe]:
    """One element as scalars, then as ever longer vectors. An operand whose shape is () stays a scalar."""
    yield element
    shapes = shapes or [(longest,)] * len(element.operands)
    for length in [*(each for each in _LENGTHS if each < longest), longest] if longest > 1 else [1]:
        if any(shapes):
            yield element.on(
                [
                    np.full(length, value) if shape else value
                    for value, shape in zip(element.operands, shapes, strict=True)
                ]
            )


def _alone_then_repeated(witness: Witness) -> Iterator[Probe]:
    probe, shapes = witness.probe, [operand.shape for operand in witness.probe.operands]
    stretched = np.broadcast_arrays(*probe.operands)
    element = probe.on([operand[witness.index] for operand in stretched])
    yield from _repeated(element, stretched[0].size, shapes)
    yield probe.on([np.full(shape, value) for value, shape in zip(element.operands, shapes, strict=True)])


def _own_lane(witness: Witness) -> Iterator[Probe]:
    """The lane of the wrong result as a vector, then alone in its array, then in place of every lane."""
    assert witness.index is not None
    probe, lanes = witness.probe, witness.probe.operands[0]
    axis = probe.attributes.get("axis", -1) % lanes.ndim
    across = [*witness.index[:axis], *witness.index[axis + (len(witness.index) == lanes.ndim) :]]
    alone = []
    for operand in probe.operands:
        where = [slice(at, at + 1) for at in across]
        if operand.ndim == lanes.ndim:  # The seed of a reduction's gradient has no such axis.
            where.insert(axis, slice(None))
        alone.append(operand[tuple(where)])
    vectors = [operand.ravel() if operand.ndim == lanes.ndim else operand.reshape(()) for operand in alone]
    attributes = {key: 0 if key == "axis" else value for key, value in probe.attributes.items()}
    yield Probe(probe.op, vectors, probe.passing, attributes, probe.gradient).on(vectors)
    yield probe.on(alone)
    yield probe.on(
        [np.broadcast_to(lane, whole.shape) for lane, whole in zip(alone, probe.operands, strict=True)]
    )


def _cuts(probe: Probe) -> Iterator[Probe]:
    """The probe less a half of some axis, then less a quarter, and so on.

    Axes of one length are cut together, which keeps most calls valid.
    """
    lengths = sorted(
        {length for operand in probe.operands for length in operand.shape if length > 1}, reverse=True
    )
    for pieces in (2, 4, 8, 16, 32):
        for length in (each for each in lengths if each > pieces // 2):
            for piece in reversed(np.array_split(np.arange(length), min(pieces, length))):
                kept = np.delete(np.arange(length), piece)
                yield probe.on(
                    [
                        operand[
                            np.ix_(*(kept if size == length else np.arange(size) for size in operand.shape))
                        ]
                        for operand in probe.operands
                    ]
                )
