"""Prints what the Python judge says of results at the edges of its rules, for the C++ judge to match.

Each line: dtype, budget, flushes, pedantic; the two parts of the operand, the right value and the result;
and whether the result passes.
"""

import itertools
import math

import numpy as np

from opgauge.dtypes import BY_NAME, Array, DType
from opgauge.judge.grading import ZERO_SIGN
from opgauge.judge.verdicts import Rules, verdicts
from opgauge.numerics.rounding import is_subnormal, join_parts, round_to, ulp_at
from opgauge.oracle.answer import Answer

DTYPES = ("float8_e4m3fn", "float16", "bfloat16", "float32", "float64", "complex64")


def real_pairs(dtype: DType) -> Array:
    """Rows of a right value and a result."""
    tiny = dtype.tiny
    pairs = []
    for size in (
        0,
        tiny / 4,
        tiny / 2,
        tiny,
        2 * tiny,
        30 * tiny,
        32 * tiny,
        1,
        1.5,
        dtype.max,
        math.inf,
        math.nan,
    ):
        ulp = float(ulp_at(np.array(size), dtype))
        near = [size + steps * ulp for steps in (-5, -4, -1, 0, 1, 4, 5)]
        flushed = [size + steps * tiny for steps in (-3, -2, -0.25, 2, 3)]
        for got in [*near, *flushed, 0, -0.0, -size, dtype.max, math.inf, math.nan]:
            pairs += [(size, got), (-float(size), -float(got))]
    return dtype.widen(round_to(pairs, dtype))


def pairs_of(dtype: DType) -> Array:
    if not dtype.is_complex:
        return real_pairs(dtype)
    # The other part is right, or has the other zero, or is flushed.
    others = [(0.0, 0.0), (0.0, -0.0), (1.0, 1.0), (dtype.tiny / 2, 0.0), (math.inf, math.inf)]
    return np.concatenate([join_parts(real_pairs(dtype.real), np.array(other)) for other in others])


def print_samples(dtype: DType, budget: float, flushes: bool, pedantic: bool, operand: complex) -> None:
    want, got = np.ascontiguousarray(pairs_of(dtype).T)
    rules = Rules(frozenset([dtype.real] if flushes else []), pedantic)
    finer_zeros = dtype.is_complex and budget > 0.5
    answer = Answer(
        dtype, want, budget=budget, complex_infinity=math.isinf(operand.real), finer_zeros=finer_zeros
    )
    flushed_operand = bool(dtype.real in rules.excused and is_subnormal(np.array(operand), dtype))
    passes = verdicts(answer, got, rules, flushed_operand)[1] < ZERO_SIGN
    for right, result, verdict in zip(want, got, passes, strict=True):
        parts = [float(part).hex() for each in (operand, right, result) for part in (each.real, each.imag)]
        print(dtype, budget, int(flushes), int(pedantic), *parts, int(verdict))


if __name__ == "__main__":
    for name, budget, (flushes, pedantic) in itertools.product(
        DTYPES, (0, 0.5, 4), [(False, False), (True, False), (True, True)]
    ):
        dtype = BY_NAME[name]
        for operand in (1.0, dtype.tiny / 2, *[math.inf] * dtype.is_complex):
            with np.errstate(all="ignore"):
                print_samples(dtype, budget, flushes, pedantic, operand)
