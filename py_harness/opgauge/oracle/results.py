"""The exact results of a program, rounded once."""

from collections.abc import Mapping, Sequence

import numpy as np

from opgauge.dtypes import Array
from opgauge.oracle import programs
from opgauge.oracle.answer import Answer, joined
from opgauge.oracle.rowwise import oracle_of
from opgauge.program import Program
from opgauge.table.rows import rows_of


def decided_answers(
    program: Program, operands: Sequence[Array], meanings: Mapping[str, str] | None = None
) -> list[Answer]:
    """Takes all operands, and gives a flat answer for each output. Both count executions first."""
    executions = len(operands[0])
    if on_rows := rows_of(program, operands, np.full(executions, "", object), meanings):
        rows, positions = on_rows
        oracles = [oracle_of(rows, output) for output in range(len(program.outputs))]
        for oracle in oracles:
            oracle.decide(np.arange(oracle.shape[0]))
        return [oracle.answer(positions.ravel()) for oracle in oracles]
    each = [programs.answers(program, [x[at, ...] for x in operands], meanings) for at in range(executions)]
    return [joined(of_output).flat() for of_output in zip(*each, strict=True)]


def right_results(
    program: Program, operands: Sequence[Array], meanings: Mapping[str, str] | None = None
) -> list[Array]:
    """As `decided_answers`, with each output's values in its own shape and dtype."""
    pairs = zip(decided_answers(program, operands, meanings), program.output_types, strict=True)
    return [answer.rounded().reshape(len(operands[0]), *of.shape) for answer, of in pairs]
