"""All the inputs of one elementwise op and dtype, which its forms share along with their right results."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from opgauge.cases.families.draws import Families, every_value, generator
from opgauge.cases.families.floats import huge_periodic, near_landmarks
from opgauge.cases.families.pairs import related_pairs
from opgauge.cases.families.values import PRECEDENCE, constants_of, core_of, families_of
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype
from opgauge.table.record import Elementwise
from opgauge.table.rows import Rows

_RANKED_FAMILIES = np.array(PRECEDENCE, object)
_BULK_FAMILIES = ("typical", "moderate", "random_bits", "same_scale", "exhaustive")
_ROWS_PER_BULK_FAMILY = 320
_ROWS_PER_EDGE_FAMILY = 48
_TYPICAL_PER_CONSTANT = 24
_MULTIPLIERS = np.array([1, -1, 2, 3, -5, 7, 0.5])


def admit(op: Elementwise, dtype: DType, position: int, values: Array) -> tuple[Array, Array]:
    """The values as this operand takes them, and which of them a default run may feed."""
    admitted = ~op.is_left_open(dtype, position, values)
    if (limit := op.limits.get(position)) is None:
        return values, admitted
    wide = dtype.widen(values)
    if limit.whole:
        with np.errstate(invalid="ignore"):
            folded = limit.low + np.floor(np.abs(wide)) % (limit.high - limit.low + 1)
        return as_dtype(folded, dtype), admitted & np.isfinite(wide)
    return values, admitted & ~((wide < limit.low) | ((wide > limit.high) & np.isfinite(wide)))


class Pool:
    """Operands are columns of one table. `grid` and `blocks` are arrays of its row numbers."""

    def __init__(self, op: Elementwise, dtype: DType, seed: int) -> None:
        self.op, self.dtype, self.seed = op, dtype, seed
        self.dtypes = op.dtypes_of_operands(dtype)
        self._rng = generator(seed, "pool", dtype)
        self._parts: list[tuple[Array, Sequence[Array]]] = []
        self.size = 0
        if op.arity == 1:
            for family, values in self._families(0).items():
                self._add_admitted(family, [values])
        else:
            self._add_tuples()
            # Every combination of the operands' edge values, with an axis per operand.
            self.grid = self._add_grid()
        # The rows from here on are for one form, or too many for gradients.
        self.common_size = self.size
        if op.arity > 1:
            # For each operand, a row of rows per constant that it takes.
            self.blocks = [self._add_block(position) for position in range(op.arity)]
        elif dtype.bits <= 16 and dtype.kind != "bool":
            self._add_admitted("exhaustive", [every_value(dtype)])
        self.families = np.concatenate([families for families, _ in self._parts])
        self.operands = [
            np.concatenate(column) for column in zip(*(part for _, part in self._parts), strict=True)
        ]

    @cached_property
    def rows(self) -> Rows:
        outputs = range(len(self.op.result(self.dtype)) if self.op.several else 1)
        return Rows(self.op, self.dtype, self.operands, self.families, outputs=outputs)

    def edges_first(self, purpose: str) -> Array:
        """The common rows, taking turns by family so that any first few hold some of each."""
        rows = generator(self.seed, purpose).permutation(self.common_size)
        turns = np.empty(rows.size)
        families = self.families[rows]
        for family in set(families):
            members = families == family
            pace = 4 if family in _BULK_FAMILIES else 0.5 if family == "specials" else 1
            turns[members] = np.arange(members.sum()) * pace
        return rows[np.argsort(turns, stable=True)]

    def _families(self, position: int) -> Families:
        dtype = self.dtypes[position]
        families = dict(families_of(dtype, self.seed))
        if dtype.kind == "float" and self.op.landmarks:
            families["landmarks"] = near_landmarks(self.op.landmarks, dtype)
        if dtype.kind == "float" and self.op.periodic:
            families["huge_periodic"] = huge_periodic(dtype, self.seed)
        return families

    def _admitted(self, position: int, values: Array, *companions: Array) -> list[Array]:
        values, admitted = admit(self.op, self.dtypes[position], position, values)
        return [column[admitted] for column in (values, *companions)]

    def _draw(self, position: int, family: str, count: int) -> Array:
        families = self._families(position)
        (values,) = self._admitted(position, families.get(family, families["typical"]))
        if not values.size:
            return self._draw(position, "typical", count)
        return (
            np.resize(self._rng.permutation(values), count)
            if values.size >= count
            else self._rng.choice(values, count)
        )

    def _add(self, families: Any, columns: Sequence[Array]) -> Array:
        shaped = np.broadcast_arrays(*columns)
        labels = np.broadcast_to(np.asarray(families, object), shaped[0].shape)
        self._parts.append((labels.ravel(), [column.ravel() for column in shaped]))
        self.size += labels.size
        return np.arange(self.size - labels.size, self.size).reshape(labels.shape)

    def _add_admitted(self, family: str, columns: Sequence[Array]) -> None:
        checked = [admit(self.op, self.dtypes[at], at, column) for at, column in enumerate(columns)]
        admitted = np.logical_and.reduce([mask for _, mask in checked])
        self._add(family, [values[admitted] for values, _ in checked])

    def _add_tuples(self) -> None:
        positions = range(self.op.arity)
        for family in dict.fromkeys(name for position in positions for name in self._families(position)):
            if family in _BULK_FAMILIES:
                self._add(family, [self._draw(at, family, _ROWS_PER_BULK_FAMILY) for at in positions])
                continue
            for varied in positions:
                draws = [family if at == varied else "typical" for at in positions]
                self._add(family, [self._draw(at, draws[at], _ROWS_PER_EDGE_FAMILY) for at in positions])
        if self.dtypes[0] == self.dtypes[1]:
            for family, pair in related_pairs(self.dtype, self.seed).items():
                rest = [self._draw(at, "typical", pair[0].size) for at in positions[2:]]
                self._add_admitted(family, [*pair, *rest])
        for family, draw in self.op.joint_families.items():
            columns = draw(generator(self.seed, family, self.dtype), _ROWS_PER_BULK_FAMILY)
            self._add_admitted(family, [as_dtype(column, self.dtype) for column in columns])
        if self.dtypes[1].is_integer:
            # Shift counts and exponents: as far as they can take the first operand across its range.
            reach = 2 * int(np.log2(float(self.dtype.max))) + 4
            counts = as_dtype(
                np.resize(np.linspace(-reach, reach, 257).round().astype(int), 514), self.dtypes[1]
            )
            columns = [counts if at == 1 else self._draw(at, "random_bits", counts.size) for at in positions]
            self._add_admitted("small_second", columns)

    def _add_grid(self) -> Array:
        stride = 3 if self.op.arity > 2 and not self.op.operand_dtypes else 1
        cores = [self._admitted(position, *core_of(dtype)) for position, dtype in enumerate(self.dtypes)]
        picks = np.ix_(*(np.arange(at % stride, core[0].size, stride) for at, core in enumerate(cores)))
        ranks = np.broadcast_arrays(*(core[1][pick] for core, pick in zip(cores, picks, strict=True)))
        columns = [core[0][pick] for core, pick in zip(cores, picks, strict=True)]
        return self._add(_RANKED_FAMILIES[np.maximum.reduce(ranks)], columns)

    def _add_block(self, position: int) -> Array:
        """A row of rows for each constant of this operand. The others take its multiples, then their own
        edge values, then typical ones."""
        constants, constant_ranks = self._admitted(position, *constants_of(self.dtypes[position]))
        others = [at for at in range(self.op.arity) if at != position]
        cores = {at: self._admitted(at, *core_of(self.dtypes[at])) for at in others}
        edge_count = max(values.size for values, _ in cores.values())
        multiples = slice(_MULTIPLIERS.size)
        edges = slice(multiples.stop, multiples.stop + edge_count)
        shape = constants.size, edges.stop + _TYPICAL_PER_CONSTANT
        ranks = np.zeros(shape, int) + constant_ranks[:, None]
        columns = {position: constants[:, None]}
        for at, (values, core_ranks) in cores.items():
            picks = np.array([np.resize(self._rng.permutation(values.size), edge_count) for _ in constants])
            column = columns[at] = self._draw(at, "typical", ranks.size).reshape(shape)
            column[:, edges] = values[picks]
            ranks[:, edges] = np.maximum(ranks[:, edges], core_ranks[picks])
            if (dtype := self.dtypes[at]) == self.dtypes[position]:
                products, admitted = admit(self.op, dtype, at, self._multiples(constants, dtype))
                np.copyto(column[:, multiples], products, where=admitted)
        families = _RANKED_FAMILIES[ranks]
        families[:, multiples][families[:, multiples] == "typical"] = "multiples"
        return self._add(families, [columns[at] for at in range(self.op.arity)])

    @staticmethod
    def _multiples(constants: Array, dtype: DType) -> Array:
        if not dtype.is_inexact:
            return as_dtype(
                np.outer(constants.astype(object), _MULTIPLIERS.astype(int).astype(object)), dtype
            )
        with np.errstate(all="ignore"):
            return as_dtype(np.outer(dtype.widen(constants), _MULTIPLIERS), dtype)
