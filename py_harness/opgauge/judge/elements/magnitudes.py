"""How large operands are, and whether a real model meets them."""

from collections.abc import Sequence

import numpy as np

from opgauge.dtypes import Array

SMALLEST_ORDINARY, LARGEST_ORDINARY = 2.0**-20, 2.0**20


def parts_of(values: Array) -> dict[str, Array]:
    """By the suffix of their names."""
    return {"_real": values.real, "_imag": values.imag} if values.dtype.kind == "c" else {"": values}


def extremes(values: Array) -> tuple[Array, Array]:
    """Along the last axis: the largest magnitude or NaN, and the smallest but for 0, or else infinity."""
    sizes = np.abs(values)
    return sizes.max(-1, initial=0.0), np.where(sizes > 0, sizes, np.inf).min(-1, initial=np.inf)


def is_ordinary(values: Array) -> Array:
    sizes = [np.abs(part) for part in parts_of(values).values()]
    return np.asarray(
        np.logical_and.reduce(
            [(size == 0) | ((size >= SMALLEST_ORDINARY) & (size <= LARGEST_ORDINARY)) for size in sizes]
        )
    )


def are_ordinary_operands(operands: Sequence[Array], want: Array) -> Array:
    """Of an elementwise op. Minus infinity is a mask where the right result is finite, or the mask again."""
    may_mask = (np.isfinite(want) | (want == -np.inf)) & (want.dtype.kind != "c")
    ordinary = np.ones(want.shape, bool)
    for operand in operands:
        ordinary &= is_ordinary(operand) | ((operand == -np.inf) & may_mask)
    return ordinary


def are_ordinary_rows(rows: Array) -> Array:
    """Of any other op, with all that an element is made from along the last axis. A mask leaves something."""
    is_mask = rows == -np.inf
    return np.asarray((is_ordinary(rows) | is_mask).all(-1) & ~(is_mask.all(-1) & is_mask.any(-1)))
