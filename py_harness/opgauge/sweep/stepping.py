"""Faster functions for a formula, where its operands step through a chunk of a sweep."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.numerics.fast import FastMath

_ROW = 256
# A sum of angles is off by about 2**-52. Under this, that would show in the result's last 2**-43.
_SMALLEST_SUMMED = 2.0**-8


class SteppingMath(FastMath):
    """Reducing a huge angle is slow, so evenly spaced angles are taken as sums of a few.

    With one integer against many small ones, a table of all the results is quicker than each by itself.
    """

    def sin(self, x: Array) -> Any:
        return _by_sums(np.sin, x)

    def cos(self, x: Array) -> Any:
        return _by_sums(np.cos, x)

    def tan(self, x: Array) -> Any:
        return _by_sums(np.sin, x) / _by_sums(np.cos, x) if _steps_of(x) is not None else np.tan(x)

    def gcd(self, x: Array, y: Array) -> Any:
        if not (_suits_a_table(x, y) and x[0]):
            return np.gcd(x, y)
        table = np.ones(y.size + 1, np.int64)
        for prime, power in _prime_powers(abs(int(x[0]))):
            table[::power] *= prime
        return table[np.abs(y)]

    def power(self, x: Array, y: Array) -> Any:
        if not (_suits_a_table(x, y) and y.min() >= 0):
            return np.power(x, y)
        steps = np.arange(_ROW)
        return np.outer(x ** (_ROW * np.arange(y.size // _ROW + 1)), x**steps).ravel()[y]


def _suits_a_table(x: Array, y: Array) -> bool:
    """Whether x is one integer, and no magnitude in x or y is larger than y's size."""
    if np.shape(x) != (1,) or np.ndim(y) != 1 or not x.dtype == y.dtype == np.int64:
        return False
    return bool(max(abs(x[0]), -y.min(), y.max()) <= y.size)


def _prime_powers(number: int) -> Iterator[tuple[int, int]]:
    """Each power of a prime that divides the number, after its prime."""
    for prime in range(2, math.isqrt(number) + 1):
        power = 1
        while number % prime == 0:
            number, power = number // prime, power * prime
            yield prime, power
    if number > 1:
        yield number, number


def _steps_of(x: Array) -> Array | None:
    """If each row of x is its first element plus the same steps, exactly."""
    if np.ndim(x) != 1 or x.size % _ROW or x.size < _ROW**2 // 16 or not np.abs(x[0]) > 1:
        return None
    rows = x.reshape(-1, _ROW)
    steps = rows[0] - rows[0, 0]
    return steps if np.array_equal(rows - rows[:, :1], np.broadcast_to(steps, rows.shape)) else None


def _by_sums(function: np.ufunc, x: Array) -> Any:
    if (steps := _steps_of(x)) is None:
        return function(x)
    sin, cos = np.sin(x[::_ROW, None]), np.cos(x[::_ROW, None])
    with_cos, with_sin = (sin, cos) if function is np.sin else (cos, -sin)
    values = (with_cos * np.cos(steps) + with_sin * np.sin(steps)).ravel()
    small = np.flatnonzero(np.abs(values) < _SMALLEST_SUMMED)
    values[small] = function(x[small])
    return values
