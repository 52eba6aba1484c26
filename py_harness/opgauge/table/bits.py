"""Ops that see a number as its bits, and counter-based random bits."""

from typing import Any

import numpy as np

from opgauge.dtypes import BY_NAME, FLOAT8, INTEGERS, REALS, WIDE_FLOATS, Array, DType
from opgauge.program import Shape
from opgauge.table.budgets import EXACT
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.record import Elementwise
from opgauge.table.structured import Structured

_UINT32 = BY_NAME["uint32"]
_FAMILIES = ("typical", "random_bits", "specials")
# Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
_THREEFRY_ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)
_THREEFRY_PARITY = 0x1BD11BDA
_PHILOX_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_PHILOX_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_LOW_WORD = 2**32 - 1


def _bitcast(m: Any, x: Array, *, dtype: DType) -> Array:
    return dtype.widen(np.array(x, m.dtype.numpy).view(dtype.numpy))


def _draw_bitcast(d: Draw, shape: Shape) -> Layout:
    """Integers become floats, and floats integers."""
    alike = [each for each in REALS if each.bits == d.dtype.bits and each.is_integer != d.dtype.is_integer]
    return Layout(
        [shape], {"dtype": d.one_of(*[each for each in alike if each not in FLOAT8] or [BY_NAME["uint8"]])}
    )


def _reduce_precision(m: Any, x: Array, *, exponent_bits: int, mantissa_bits: int) -> Any:
    """Rounds to even. A result below the narrower format's normal range is zero."""
    step = np.ldexp(1.0, np.frexp(x)[1] - 1 - mantissa_bits)
    rounded = np.where(np.isfinite(x) & (step > 0), np.rint(x / step) * step, x)
    highest = 2 ** (exponent_bits - 1) - 1
    rounded = np.where(np.abs(rounded) < 2.0 ** (1 - highest), np.copysign(0, x), rounded)
    return np.where(np.abs(rounded) >= np.ldexp(2.0, highest), np.copysign(np.inf, x), rounded)


def _draw_reduce_precision(d: Draw, shape: Shape) -> Layout:
    exponent_bits = d.dtype.bits - d.dtype.precision
    attributes = {
        "exponent_bits": d.integer(3, exponent_bits - 1),
        "mantissa_bits": d.integer(1, d.dtype.precision - 2),
    }
    return Layout([shape], attributes, families=(*_FAMILIES, "moderate", "ties"))


def _leading_zeros(m: Any, x: Array) -> Any:
    if x.dtype != object and m.dtype.bits <= 32:
        return m.dtype.bits - np.frexp((x.astype(np.int64) & (2**m.dtype.bits - 1)).astype(float))[1]
    return m.dtype.bits - np.frompyfunc(int.bit_length, 1, 1)(x.astype(object) % 2**m.dtype.bits)


def _threefry(key: Array, counters: Array) -> Any:
    """Threefry-2x32 with 20 rounds. The first half of the counters are the first words of the blocks."""
    keys = [key[0], key[1], key[0] ^ key[1] ^ _THREEFRY_PARITY]
    x, y = (half + word for half, word in zip(counters.reshape(2, -1), keys, strict=False))
    for turn in range(20):
        rotation = _THREEFRY_ROTATIONS[turn % 8]
        x, y = (x + y) & _LOW_WORD, y & _LOW_WORD
        y = ((y << rotation | y >> (32 - rotation)) & _LOW_WORD) ^ x
        if turn % 4 == 3:
            injection = turn // 4 + 1
            x, y = x + keys[injection % 3], y + keys[(injection + 1) % 3] + injection
    return np.concatenate([x, y]) & _LOW_WORD


def _philox(key: Array, start: Array, blocks: int) -> Array:
    """Philox-4x32 with 10 rounds, on a counter of four words, the lowest first, from `start` up."""
    first = sum(int(word) << (32 * at) for at, word in enumerate(start))
    counters = np.arange(blocks).astype(object) + first
    words = [((counters >> (32 * at)) & _LOW_WORD).astype(np.uint64) for at in range(4)]
    for turn in range(10):
        low_key, high_key = (
            (int(word) + turn * step) & _LOW_WORD for word, step in zip(key, _PHILOX_KEY_STEPS, strict=True)
        )
        low, high = words[0] * _PHILOX_MULTIPLIERS[0], words[2] * _PHILOX_MULTIPLIERS[1]
        words = [
            (high >> 32) ^ words[1] ^ low_key,
            high & _LOW_WORD,
            (low >> 32) ^ words[3] ^ high_key,
            low & _LOW_WORD,
        ]
    return np.stack(words, -1).ravel()


def _threefry_bits(m: Any, counters: Array, key: Array) -> Any:
    if key.shape != (2,) or counters.ndim != 1:
        raise ValueError("the key has two words, and the counters are a vector")
    return _threefry(key.astype(np.uint64), counters.astype(np.uint64))


def _philox_bits(m: Any, start: Array, key: Array, *, blocks: int) -> Array:
    if (start.shape, key.shape) != ((4,), (2,)):
        raise ValueError("the counter has four words, and the key two")
    return _philox(key, start, blocks)


def _by_length(sampler: Any) -> Samples:
    return Samples(
        sampler,
        ranks=[1],
        sized=lambda rows, columns: (max(rows, columns),),
        large_families=["random_bits"],
        maps=False,
    )


# fmt: off
OPS = (
    # Which NaN a float holds does not survive the oracle's arithmetic.
    Structured("bitcast", _bitcast, REALS, EXACT, native=True, structure="smooth", families=_FAMILIES,
               result=lambda own, dtype: dtype, free=lambda m, x, dtype: x != x,
               samples=Samples(_draw_bitcast, large_families=["random_bits"])),
    Structured("reduce_precision", _reduce_precision, WIDE_FLOATS, EXACT, native=True,
               samples=Samples(_draw_reduce_precision)),
    Structured("optimization_barrier", lambda m, x: x, REALS, EXACT, native=True, families=_FAMILIES,
               samples=Samples(lambda d, shape: Layout([shape]), longest=0)),
    Elementwise("count_leading_zeros", _leading_zeros, INTEGERS, EXACT),
    Structured("threefry_bits", _threefry_bits, [_UINT32], EXACT, native=True, families=_FAMILIES,
               samples=_by_length(lambda d, shape: Layout([(shape[0] + shape[0] % 2,), (2,)]))),
    Structured("philox_bits", _philox_bits, [_UINT32], EXACT, native=True, families=_FAMILIES,
               samples=_by_length(lambda d, shape: Layout([(4,), (2,)], {"blocks": shape[0]}))),
)
# fmt: on
