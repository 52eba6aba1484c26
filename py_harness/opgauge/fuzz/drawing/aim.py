"""Which ops and dtypes a run draws, and how often."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from opgauge.dtypes import BY_NAME, DType
from opgauge.program import Feature
from opgauge.table.record import Elementwise, Op
from opgauge.table.registry import OPS
from opgauge.table.structured import HigherOrder

_DTYPE_WEIGHTS = {"float32": 40, "int32": 24, "bfloat16": 6, "float64": 5, "float16": 3, "int64": 3}
_DTYPE_WEIGHTS |= {"int8": 3, "uint8": 3, "uint32": 3, "bool": 3, "complex64": 3}
_RARE_DTYPE = 0.5
# The elementwise ops that a compiler's algebra is about. Any other op's weight follows from its record.
_ALGEBRA = {"add": 30, "subtract": 20, "multiply": 20, "astype": 20, "where": 12, "divide": 10}
_ALGEBRA |= dict.fromkeys(["maximum", "minimum", "negative", "abs", "clip", "less", "equal"], 6)
_ALGEBRA |= dict.fromkeys(["greater_equal", "not_equal", "floor_divide", "remainder", "power", "exp"], 3)
_ALGEBRA |= dict.fromkeys(["log", "sqrt", "square", "logical_and", "logical_not", "bitwise_and"], 3)
_ALGEBRA |= dict.fromkeys(["bitwise_or", "left_shift", "right_shift", "truncate_divide", "fmod"], 2)


def weight_of(op: Op) -> float:
    """Compilers rewrite most what moves, selects, adds and multiplies. Whole numbers judge that exactly."""
    if isinstance(op, Elementwise):
        return _ALGEBRA.get(op.name, 0.6 if op.budget.float32 <= 0.5 else 0.3)
    if isinstance(op, HigherOrder) or op.devices > 1:
        return 2
    return 6 if op.native or op.whole else 1


def chosen[T](rng: np.random.Generator, weights: Mapping[T, float]) -> T:
    ends = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(ends, rng.random() * ends[-1]))]


def can_be_drawn(op: Op, features: Iterable[Feature]) -> bool:
    """A name that stands for a program of other ops comes about through those."""
    has_calls = isinstance(op, Elementwise) or op.samples is not None
    return has_calls and op.body is None and (op.devices == 1 or "devices" in features)


@dataclass(frozen=True)
class Aim:
    """All that a program depends on, beside its index. An empty field selects all."""

    seed: int
    op_names: tuple[str, ...] = ()
    dtype_names: tuple[str, ...] = ()
    features: frozenset[Feature] = frozenset()

    @cached_property
    def dtypes(self) -> dict[DType, float]:
        return {BY_NAME[name]: _DTYPE_WEIGHTS.get(name, _RARE_DTYPE) for name in self.dtype_names or BY_NAME}

    @cached_property
    def ops(self) -> dict[Op, float]:
        named = (OPS[name] for name in self.op_names or OPS)
        return {op: weight_of(op) for op in named if can_be_drawn(op, self.features) and self.dtypes_of(op)}

    def dtypes_of(self, op: Op) -> dict[DType, float]:
        return {dtype: weight for dtype, weight in self.dtypes.items() if dtype in op.dtypes}
