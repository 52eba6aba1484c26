"""Small compiled loops that clear results which are plainly right, and give no other verdict."""

from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.sweep.compiling import compiled

_MAGNITUDE, _INFINITY = 0x7FFFFFFF, 0x7F800000
_EXPONENT_OF_FLOAT64 = 0x7FF << 52


@compiled
def digest_of(bits: Array) -> Any:
    """Of float32 values, with every NaN the same."""
    digest = np.uint32(0)
    for at in range(bits.size):
        term = np.uint32(1) if np.uint32(bits[at] & _MAGNITUDE) > np.uint32(_INFINITY) else bits[at]
        mixed = np.uint32(term ^ np.uint32(term >> 15))
        digest = np.uint32(digest + np.uint32(mixed * np.uint32(2 * at + 1)))
    return digest


@partial(compiled, fastmath={"contract"})
def measure(
    got: Array, bits: Array, stand_ins: Array, errors: Array, error_bits: Array, largest: Array
) -> None:
    """For each block, a row of each array. `largest` gets the largest error's bits, and NaN's for a stray."""
    for block in range(got.shape[0]):
        stand_in = stand_ins[block]
        c, per_ulp, mask = stand_in.coefficients, stand_in.per_ulp, stand_in.mask
        c0, c1, c2, c3, c4, c5 = c[0], c[1], c[2], c[3], c[4], c[5]
        lowest, highest, worst = np.uint32(0xFFFFFFFF), np.uint32(0), np.uint32(0)
        for at in range(got.shape[1]):
            masked = np.uint32(bits[block, at] & mask)
            lowest, highest = min(lowest, masked), max(highest, masked)
        if lowest < stand_in.lowest or highest > stand_in.highest:
            worst = np.uint32(_MAGNITUDE)
        elif highest & _MAGNITUDE < _INFINITY:
            for at in range(got.shape[1]):
                t = np.float64(np.int32(at))
                right = c0 + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5))))
                errors[block, at] = abs(np.float32(np.float64(got[block, at]) * per_ulp - right))
            # Positive floats are in the order of their bits, and a maximum of integers is vectorised.
            for at in range(got.shape[1]):
                worst = max(worst, error_bits[block, at])
        largest[block] = worst


@compiled
def count_above(errors: Array, largest: Array, edges: Array, above: Array) -> None:
    """Adds, for each edge, the errors above it. A block whose `largest` is no more than an edge has none."""
    for block in range(errors.shape[0]):
        for place in range(edges.size):
            edge, count = edges[place], np.int32(0)
            if largest[block] > edge:
                for at in range(errors.shape[1]):
                    count = np.int32(count + np.int32(errors[block, at] > edge))
                above[place] += count


@compiled
def mark_differences(
    got: Array, right: Array, tiny: float, eps: float, largest: float, differs: Array
) -> Any:
    """Marks the results that are not `right`, rounded. Gives how many of the others are finite."""
    # Adding this many binades rounds to the format's grid.
    shift, finite = 1.5 * 2.0**52 * eps, np.int32(0)
    for at in range(got.size):
        size = min(abs(right[at]), 2 * largest)
        binade = np.uint64(np.float64(size).view(np.uint64) & np.uint64(_EXPONENT_OF_FLOAT64)).view(
            np.float64
        )
        step = max(binade, tiny) * shift
        rounded = (size + step) - step
        due = np.copysign(rounded if rounded <= largest else np.inf, right[at])
        value = np.float64(got[at])
        is_same = np.float64(due).view(np.uint64) == np.float64(value).view(np.uint64)
        is_nan = right[at] != right[at]
        differs[at] = value == value if is_nan else not is_same
        finite = np.int32(finite + np.int32(is_same & (rounded <= largest) & (not is_nan)))
    return finite
