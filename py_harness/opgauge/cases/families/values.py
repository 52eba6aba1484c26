"""The families of any dtype."""

from collections.abc import Callable
from functools import cache

import numpy as np

from opgauge.cases.families import complexes, floats, integers
from opgauge.cases.families.draws import Families
from opgauge.dtypes import Array, DType

# Where operands from two families meet, the later one here names the pair.
PRECEDENCE = (
    "typical",
    "powers_of_two",
    "branch_cut",
    "tiny",
    "near_underflow",
    "near_overflow",
    "specials",
    "subnormals",
)


def _by_kind[T](dtype: DType, for_floats: T, for_complexes: T, for_integers: T) -> T:
    return {"float": for_floats, "complex": for_complexes}.get(dtype.kind, for_integers)


def families_of(dtype: DType, seed: int) -> Families:
    return _by_kind(dtype, floats.float_families, complexes.complex_families, integers.integer_families)(
        dtype, seed
    )


def _ranked(build: Callable[[DType], Families], dtype: DType) -> tuple[Array, Array]:
    families = build(dtype)
    ranks = [np.full(values.size, PRECEDENCE.index(name)) for name, values in families.items()]
    return np.concatenate(list(families.values())), np.concatenate(ranks)


@cache
def core_of(dtype: DType) -> tuple[Array, Array]:
    """Some forty edge values, and the place of each one's family in PRECEDENCE."""
    return _ranked(_by_kind(dtype, floats.float_core, complexes.complex_core, integers.integer_core), dtype)


@cache
def constants_of(dtype: DType) -> tuple[Array, Array]:
    """A dozen constants, and the place of each one's family in PRECEDENCE."""
    builders = floats.float_constants, complexes.complex_constants, integers.integer_constants
    return _ranked(_by_kind(dtype, *builders), dtype)
