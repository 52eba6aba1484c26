"""Operands of two dtypes, and Python scalars, against the promotion rules that JAX documents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from opgauge.cases.call import Call, Constant, Parameter
from opgauge.cases.case import Sample, Trial
from opgauge.cases.families.draws import generator
from opgauge.cases.families.values import PRECEDENCE, core_of
from opgauge.dtypes import ALL, BY_NAME, FLOAT8, FLOAT32, FLOAT64, Array, DType, dtype_of
from opgauge.oracle.reference import Reference
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS

# The lattice: each type, and those just above it. `int`, `float` and `complex` are Python's.
_ABOVE = {
    "bool": ["int"],
    "int": ["uint8", "int8"],
    "uint8": ["uint16", "int16"],
    "uint16": ["uint32", "int32"],
    "uint32": ["uint64", "int64"],
    "uint64": ["float"],
    "int8": ["int16"],
    "int16": ["int32"],
    "int32": ["int64"],
    "int64": ["float"],
    "float": ["complex", "bfloat16", "float16", *(dtype.name for dtype in FLOAT8)],
    "bfloat16": ["float32"],
    "float16": ["float32"],
    "float32": ["float64", "complex64"],
    "float64": ["complex128"],
    "complex": ["complex64"],
    "complex64": ["complex128"],
}
_WIDEST = {"int": "int64", "float": "float64", "complex": "complex128"}
_PYTHON_SCALARS = (True, 3, 2.5, 2j)
_LENGTH = 67


@cache
def _upper_bounds(name: str) -> frozenset[str]:
    return frozenset([name]).union(*map(_upper_bounds, _ABOVE.get(name, [])))


def promoted(op: Elementwise, names: Sequence[str]) -> DType | None:
    """The dtype in which the op is computed, or None if the types have none in common."""
    common = frozenset.intersection(*map(_upper_bounds, names))
    least = next((name for name in common if _upper_bounds(name) == common), None)
    if least is None:
        return None
    dtype = BY_NAME[_WIDEST.get(least, least)]
    if op.promotes == "inexact" and not dtype.is_inexact:
        return FLOAT64 if dtype.bits == 64 else FLOAT32
    return dtype


def type_name(operand: Parameter | Constant) -> str:
    if isinstance(operand, Parameter):
        return operand.dtype.name
    return type(operand.value.item()).__name__ if operand.weak else dtype_of(operand.value).name


def promoted_sample(op: Elementwise, target: DType, operands: Sequence[Array], families: Array) -> Sample:
    converted = [
        Reference(OPS["astype"], dtype_of(operand), [operand], {"dtype": target}).rounded()
        for operand in operands
    ]
    # C99 adds a real number to the real part alone, which keeps a sign of zero that converting first loses.
    return Sample(Reference(replace(op, signed_zero_parts=False), target, converted), families, operands)


def promotion_forms(op: Elementwise, dtype: DType, seed: int) -> Mapping[str, Callable[[], Sequence[Trial]]]:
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
        target = promoted(op, [dtype.name, type_name(partner)])
        if target is None or target not in op.dtypes:
            continue
        is_fed = isinstance(partner, Parameter)
        second = edges(partner.dtype) if isinstance(partner, Parameter) else np.full(_LENGTH, partner.value)
        sample = promoted_sample(op, target, [edges(dtype), second], np.full(_LENGTH, "promotion", object))
        feeds = [operand[None] for operand in sample.operands[: 1 + is_fed]]
        call = Call(op, (Parameter((_LENGTH,), dtype), partner))
        trials.append(Trial(call, feeds, sample, np.arange(_LENGTH)[None]))
    return trials
