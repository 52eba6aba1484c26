"""Finds the smallest group of ops that shows a fault which no op shows alone."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from opgauge.models.arithmetic import Nearest
from opgauge.models.device import Device, Failure, sendable
from opgauge.models.faults import Fault
from opgauge.models.interpreter import CONTROL
from opgauge.models.meaning.movement import MOVEMENTS, PLUMBING
from opgauge.models.oracle import Oracle, steps_within
from opgauge.models.steps import Block, Step, Value, piece_of

# Each try compiles a piece. After a hang, each may take the whole time limit too.
_MOST_TRIES, _MOST_AFTER_A_HANG = 300, 6


def constant_steps(block: Block) -> set[Step]:
    """Constants, and the steps that only spread or convert them."""
    values: set[Value] = set()
    steps = set()
    for step in block.steps:
        is_shaping = (
            step.meaning in (*MOVEMENTS, "convert") and step.inputs and values.issuperset(step.inputs)
        )
        if step.meaning == "constant" or is_shaping:
            steps.add(step)
            values.update(step.results)
    return steps


def _shortest[T](items: list[T], fails: Callable[[list[T]], bool], at_end: bool) -> list[T]:
    def part(count: int) -> list[T]:
        return items[len(items) - count :] if at_end else items[:count]

    passing, failing = 0, len(items)
    while failing - passing > 1:
        middle = (passing + failing) // 2
        passing, failing = (passing, middle) if fails(part(middle)) else (middle, failing)
    return part(failing)


def _smallest[T](items: list[T], fails: Callable[[list[T]], bool]) -> list[T]:
    """The shortest start that fails, then the shortest end of that, then without whatever else can go."""
    items = _shortest(_shortest(items, fails, at_end=False), fails, at_end=True)
    width = len(items) // 2
    while width:
        before, start = len(items), 0
        while start < len(items):
            rest = items[:start] + items[start + width :]
            items, start = (rest, start) if rest and fails(rest) else (items, start + width)
        width = width // 2 or int(1 < len(items) < before)
    return items


class Narrowing:
    def __init__(self, oracle: Oracle, device: Device, whole: Fault) -> None:
        self._oracle, self._device, self._whole = oracle, device, whole
        self._kind = whole.evidence.kind if isinstance(whole.evidence, Failure) else None
        self._tries_left = _MOST_AFTER_A_HANG if self._kind == "timeout" else _MOST_TRIES
        self._blamed: set[Step] = set()

    def faults(self, arguments: Sequence[Any]) -> Iterator[Fault]:
        """Each is found among the ops that the earlier ones leave. The whole module's stands for any that no
        piece shows, or that there were no tries left for."""
        trips: dict[Step, int] = {}
        # The values in the module itself, and in the first, second, fourth... trip through each region.
        snapshots: list[dict[Value, Any]] = []

        def keep(step: Step, inputs: Sequence[Any]) -> None:
            trips[step] = trips.get(step, 0) + 1
            if trips[step].bit_count() == 1:
                snapshots.extend({} for _ in range(trips[step].bit_length() - len(snapshots)))
                snapshots[trips[step].bit_length() - 1].update(zip(step.inputs, inputs, strict=True))

        main = self._oracle.module.main
        self._oracle.evaluate(main, arguments, Nearest(), keep)
        while fault := self._within(main, snapshots):
            yield fault
            self._blamed.update(fault.steps)
        if not self._blamed or not self._tries_left:
            yield self._whole

    def _within(self, block: Block, snapshots: Sequence[dict[Value, Any]]) -> Fault | None:
        constants = constant_steps(block)
        steps = [
            step
            for step in block.steps
            if step.results and step not in constants and step not in self._blamed
        ]
        for snapshot in snapshots:
            known = {**snapshots[0], **snapshot}
            is_reached = steps and all(value in snapshot for step in steps for value in step.inputs)
            if is_reached and (fault := self._smallest_of(block, constants, steps, known)):
                inner = self._inside_control(fault, snapshots)
                if inner or self._blamed.isdisjoint(steps_within(fault.piece)):
                    return inner or fault
                self._blamed.update(fault.steps)  # A loop that is wrong by a fault found already.
                return self._within(block, snapshots)
        return None

    def _inside_control(self, fault: Fault, snapshots: Sequence[dict[Value, Any]]) -> Fault | None:
        if len(fault.steps) != 1 or fault.steps[0].meaning not in CONTROL:
            return None
        inner = (self._within(region, snapshots) for region in fault.steps[0].regions)
        return next(filter(None, inner), None)

    def _smallest_of(
        self, block: Block, constants: set[Step], steps: list[Step], known: dict[Value, Any]
    ) -> Fault | None:
        found: list[Fault] = []

        def fails(chosen: list[Step]) -> bool:
            inputs = [
                value for step in chosen for value in step.inputs if block.makers.get(value) in constants
            ]
            piece = piece_of([*block.leading_to(inputs), *chosen], block.outputs)
            if fault := self._try(chosen, piece, [known[parameter] for parameter in piece.parameters]):
                found.append(fault)
            return fault is not None

        if fails(steps):
            _smallest(steps, fails)
        return found[-1] if found else None

    def _try(self, steps: Sequence[Step], piece: Block, inputs: Sequence[Any]) -> Fault | None:
        if not self._tries_left:
            return None
        self._tries_left -= 1
        arguments = sendable(piece.parameters, inputs)
        results = self._device.run(self._oracle.module.text_of([piece]), arguments, piece.outputs)
        named = [step for step in steps if step.meaning not in PLUMBING] or steps
        if isinstance(results, Failure):
            return Fault(named, piece, arguments, results) if results.kind == self._kind else None
        if self._kind:
            return None
        measurements = self._oracle.measure(piece, inputs, results)
        return (
            Fault(named, piece, arguments, measurements) if any(each.wrong for each in measurements) else None
        )
