"""Takes Elements from the judge's record of one trial."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import Array
from opgauge.judge.elements.building import of_arrays, of_call, of_elementwise, ordinary_rows
from opgauge.judge.elements.record import OPERAND_NAMES, Elements, wide
from opgauge.judge.elements.thinning import thinned
from opgauge.judge.wrong import WrongElements, shown_inputs
from opgauge.program import Constant, Program
from opgauge.table.record import Op
from opgauge.table.structured import Derivative

# Each element of a lane or an array has a note of its own, which takes time to write.
_MOST_NOTED = 64


def elements_in(wrong: WrongElements, group: Array) -> Elements:
    """An input that was fed many times counts once, whatever came back for it."""
    call = _call_of(wrong.program)
    if wrong.identity or len(wrong.program.outputs) > 1:
        call["attributes"]["output"] = wrong.identity or wrong.output + 1
    rows, results = wrong.rows[group], (wrong.got[group], wrong.want[group], wrong.errors[group])
    counts = np.zeros(group.size, np.int64)
    counts[np.unique(wrong.positions[group], return_index=True)[1]] = 1
    if wrong.grain == "element":
        operands = [operand[rows] for operand in wrong.operands]
        block = of_elementwise(operands, *results, note=wrong.whereabouts(group[0]) or "", **call)
        return replace(block, counts=counts)
    length = wrong.operands[0].shape[-1] if wrong.grain == "lane" else None
    block = of_arrays(
        wrong.operands, rows, *results, length, partial(shown_inputs, wrong.grain, wrong.operands), **call
    )
    block = replace(block, counts=counts, notes=group, budgets=wrong.budgets[group].astype(float))
    if call["by"] is None and _only_moves(wrong.program):
        block = replace(block, is_misplaced=_are_among(wrong.operands, rows, block.got))
    block = thinned(replace(block, coarseness=int(group.size > _MOST_NOTED)))
    assert block.notes is not None
    return replace(block, notes=np.array([wrong.whereabouts(at) or "" for at in block.notes], object))


def _only_moves(program: Program) -> bool:
    """Whether its ops only move or select numbers."""
    ops = [node.op for node in _innermost(program).nodes]
    return all(isinstance(op, Op) and op.native and not op.gives_indices for op in ops)


def _are_among(operands: Sequence[Array], rows: Array, got: Array) -> Array:
    """Whether each result is a number in its own row of an operand."""
    among = np.zeros(got.size, bool)
    for row, operand in product(np.unique(rows), operands):
        if operand.dtype == got.dtype:
            among[rows == row] |= np.isin(wide(got[rows == row]), wide(operand[row]))
    return among


def failed_call(trial: Trial) -> Elements:
    size = max((int(np.prod(operand.shape)) for operand in trial.program.operands), default=0)
    return of_call(size, attributes=_call_of(trial.program)["attributes"])


def ordinary_share_of(trial: Trial) -> float:
    """Among the trial's distinct inputs."""
    if trial.rows is None or trial.positions is None:
        return float(ordinary_rows(trial.operands).mean()) if trial.program.operands else 1.0
    is_ordinary = ordinary_rows(trial.rows.operands)
    is_elementwise = all(operand.ndim == 1 for operand in trial.rows.operands)
    return float(is_ordinary[np.unique(trial.positions) if is_elementwise else ...].mean())


def steps_of(program: Program) -> list[str]:
    return [node.op.name for node in _innermost(program).nodes]


def _innermost(program: Program) -> Program:
    """Without the gradients, vmap or sharding around it."""
    while len(program.nodes) == 1 and program.nodes[0].op.is_transform:
        program = program.nodes[0].attributes["body"]
    return program


def _call_of(program: Program) -> dict[str, Any]:
    if not program.nodes:
        return {"attributes": {}, "by": None}
    outermost, attributes = program.nodes[-1], program.last.attributes
    by = outermost.attributes["operand"] if isinstance(outermost.op, Derivative) else None
    plain = {name: value for name, value in attributes.items() if not isinstance(value, Program)}
    bounds = [
        each.value.item() for each in program.operands[-3:] if isinstance(each, Constant) and not each.shape
    ]
    if program.nodes[-1].op.name == "while_loop" and len(bounds) == 3:
        # A compiler that sees the bounds counts the trips, and has rewrites for a few of them.
        plain["trips"] = len(range(*bounds))
    return {"attributes": plain, "by": None if by is None else min(by, len(OPERAND_NAMES) - 1)}
