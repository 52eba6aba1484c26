"""Judges each op of a failing program alone, on the operands that it gets there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.fuzz.fairness import require_fair
from opgauge.oracle.bounded import Bounded
from opgauge.oracle.carrying import Carrier
from opgauge.oracle.programs import answer_of
from opgauge.program import Constant, Node, Parameter, Program, single
from opgauge.runner.outcomes import outcome_of, outcomes_of
from opgauge.shrink.editing import pruned, results_of
from opgauge.shrink.example import Example, Witness, trial_for, witnesses_in

# Of an op in a loop's body.
_MOST_CALLS = 16


class _Recorder(Carrier):
    """Keeps the operands of each call of each op, those inside a body too."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        super().__init__(meanings)
        self.calls: dict[Node, list[list[Array]]] = defaultdict(list)

    def apply(self, node: Node, operands: Sequence[Bounded]) -> list[Bounded]:
        if len(self.calls[node]) < _MOST_CALLS:
            self.calls[node].append(list(map(_rounded, operands)))
        return super().apply(node, operands)


def wrong_alone(engine: Engine, example: Example) -> tuple[list[Witness], Example | None]:
    """A witness for each op that is wrong alone, and the program without those ops, if anything is left."""
    program, recorder = example.program, _Recorder(engine.meanings)
    right = list(map(_rounded, program.values(list(map(Bounded.exactly, example.operands)), recorder.apply)))
    for node, operands in _engines_calls(engine, example, right):
        recorder.calls[node].append(operands)
    trials = {
        trial: node
        for node, calls in recorder.calls.items()
        if (trial := _trial(engine, program, node, calls)) is not None
    }
    found: dict[Node, Witness] = {}
    for trial, outcome in outcomes_of(engine, ([trial] for trial in trials)).items():
        for witness in witnesses_in(engine, trial, outcome):
            if witness.finding.kind != "zero_sign":
                found.setdefault(trials[trial], witness)
    if not found:
        return [], example
    # An op that holds a wrong one is wrong through it.
    causes = [found[node] for node in found if found.keys().isdisjoint(_inside(node))]
    spoiled = [node for node in program.nodes if not found.keys().isdisjoint([node, *_inside(node)])]
    return causes, _without(example, spoiled, right)


def _without(example: Example, nodes: Sequence[Node], right: Sequence[Array]) -> Example | None:
    """Their results become parameters, and what they took becomes an output."""
    results = dict(results_of(example.program))
    given = {value: right[value] for value, node in results.items() if node in nodes}
    ends = dict.fromkeys([*example.program.outputs, *(value for node in nodes for value in node.operands)])
    outputs = [value for value in ends if value in results and value not in given]
    return pruned(example, outputs, given=given) if outputs else None


def _inside(node: Node) -> list[Node]:
    return [inner for body in node.bodies.values() for inner in body.all_nodes()]


def _rounded(value: Bounded) -> Array:
    return np.asarray(answer_of(value).rounded())


def _engines_calls(
    engine: Engine, example: Example, right: Sequence[Array]
) -> Iterator[tuple[Node, list[Array]]]:
    """Operands as the engine computes them, where they differ. An op may be wrong on just those."""
    results = [value for value, _ in results_of(example.program)]
    program = replace(example.program, outputs=tuple(results))
    outcome = outcome_of(engine, Trial(program, [argument[None] for argument in example.arguments]))
    if isinstance(outcome, Exception):
        return
    values = list(right)
    for value, (got,) in zip(results, outcome, strict=True):
        if (got.shape, got.dtype) == (right[value].shape, right[value].dtype):
            values[value] = np.asarray(got)
    for node in program.nodes:
        if any(values[at].tobytes() != right[at].tobytes() for at in node.operands):
            yield node, [values[at] for at in node.operands]


def _trial(engine: Engine, program: Program, node: Node, calls: Sequence[Sequence[Array]]) -> Trial | None:
    """A constant stays one. A value that the op takes twice becomes two operands, as the table has it."""
    steps = [step for step in program.steps for _ in (step.types if isinstance(step, Node) else [step])]
    operands = [
        step if node in program.nodes and isinstance(step := steps[at], Constant) else Parameter.like(value)
        for at, value in zip(node.operands, calls[0], strict=True)
    ]
    alone, examples = single(node.op, operands, node.attributes, node.types), []
    for call in calls:
        example = Example(
            alone, [x for x, of in zip(call, operands, strict=True) if isinstance(of, Parameter)]
        )
        with suppress(ValueError, IndexError):
            require_fair(example, engine.meanings)
            examples.append(example)
    return trial_for(examples if alone.parameters else examples[:1], engine) if examples else None
