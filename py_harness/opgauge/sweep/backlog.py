"""Results that a shortcut left, gathered from several chunks so that they are screened together."""

from collections.abc import Callable, Sequence

import numpy as np

from opgauge.dtypes import Array


class Backlog:
    def __init__(self, capacity: int, screen: Callable[[Sequence[Array], Array], None]) -> None:
        self._capacity, self._screen = capacity, screen
        self._rows: list[list[Array]] = []
        self._size = 0

    def add(self, operands: Sequence[Array], got: Array, indices: Array) -> None:
        if self._size + indices.size > self._capacity:
            self.flush()
        self._rows.append([column[indices] for column in (*operands, got)])
        self._size += indices.size

    def flush(self) -> None:
        if self._rows:
            *operands, got = map(np.concatenate, zip(*self._rows, strict=True))
            self._screen(operands, got)
        self._rows, self._size = [], 0
