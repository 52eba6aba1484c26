"""What it may cost to add the terms of a chain of additions in another order.

Compilers reorder such chains, and where terms cancel, each order loses other digits. Up to half of the
result's digits may go. To lose more is a fault, as when `(1 - p) + 1e-10` becomes `(1 + 1e-10) - p`.
"""

import math
from collections.abc import Sequence

import numpy as np

from opgauge.dtypes import DType
from opgauge.numerics.rounding import ulp_at
from opgauge.oracle.answer import exact_range, is_whole
from opgauge.oracle.bounded import Bounded
from opgauge.table.record import Op

_SUMS = ("add", "subtract", "negative")


def is_sum(op: Op, dtype: DType) -> bool:
    return op.name in _SUMS and dtype.is_inexact


def in_any_order(op: Op, operands: Sequence[Bounded], result: Bounded) -> Bounded:
    """`result` is that of one step of the chain, in the order that is written."""
    value, radius, dtype = result.value, result.radius, result.dtype
    if op.arity == 1:
        return Bounded(value, radius, dtype, operands[0].terms)
    sizes = (np.abs(each.value) if each.terms is None else each.terms for each in operands)
    terms = np.broadcast_to(sum(sizes, np.zeros(())), value.shape)
    if any(each.terms is not None for each in operands):
        is_exact = (terms <= exact_range(dtype)) & is_whole(operands[0].value) & is_whole(operands[1].value)
        lost = np.minimum(
            ulp_at(np.minimum(terms, dtype.max), dtype) / 2, np.abs(value) * math.sqrt(dtype.eps)
        )
        radius = radius + np.where(np.isfinite(value) & ~is_exact, lost, 0)
    return Bounded(value, radius, dtype, terms)
