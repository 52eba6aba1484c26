"""The forms with operands of two dtypes, and with Python scalars."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from opgauge.cases.case import Forms, Trial
from opgauge.cases.families.draws import generator
from opgauge.cases.families.values import PRECEDENCE, core_of
from opgauge.dtypes import ALL, Array, DType
from opgauge.program import Constant, Feature, Parameter
from opgauge.table.promotion import promoted
from opgauge.table.record import Elementwise, Op
from opgauge.table.rows import Rows

_PYTHON_SCALARS = (True, 3, 2.5, 2j)
_LENGTH = 67


def promotes(op: Op, features: frozenset[Feature]) -> bool:
    return "jax_promotion" in features and isinstance(op, Elementwise) and op.promotes is not None


def promotion_forms(op: Op, dtype: DType, features: frozenset[Feature], seed: int) -> Forms:
    if not (isinstance(op, Elementwise) and promotes(op, features)):
        return {}
    partners = [Parameter((_LENGTH,), other) for other in ALL if other != dtype]
    scalars = [Constant(np.array(scalar), weak=True) for scalar in _PYTHON_SCALARS]
    return {
        "mixed_dtypes": partial(_trials, op, dtype, seed, partners),
        "python_scalars": partial(_trials, op, dtype, seed, scalars),
    }


def _trials(
    op: Elementwise, dtype: DType, seed: int, partners: Sequence[Parameter | Constant]
) -> list[Trial]:
    rng = generator(seed, "promotion", dtype)

    def edges(of: DType) -> Array:
        values, ranks = core_of(of)
        # Conversion flushes a subnormal in ways that the op's own inputs do not show.
        return np.asarray(rng.choice(values[ranks != PRECEDENCE.index("subnormals")], _LENGTH))

    trials = []
    for partner in partners:
        operands = [Parameter((_LENGTH,), dtype), partner]
        target = promoted(operands, op.promotes == "inexact")
        if target is None or target not in op.dtypes:
            continue
        second = edges(partner.dtype) if isinstance(partner, Parameter) else np.full(_LENGTH, partner.value)
        rows = Rows(op, target, [edges(dtype), second], np.full(_LENGTH, "promotion", object))
        program = op.program(operands)
        feeds = [operand[None] for operand in rows.operands[: len(program.parameters)]]
        trials.append(Trial(program, feeds, rows, np.arange(_LENGTH)[None]))
    return trials
