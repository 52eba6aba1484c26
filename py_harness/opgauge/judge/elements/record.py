"""Wrong elements as columns, and where each lies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from opgauge.dtypes import Array, dtype_of
from opgauge.judge.elements.magnitudes import extremes, parts_of
from opgauge.judge.elements.relations import BITS, relations_of

OPERAND_NAMES = ("x", "y", "z", "u", "v", "w")
# What stands for the operands of an op that is not elementwise.
MEASURES = ("largest", "smallest", "length", "size")
_VALUES = (*OPERAND_NAMES, "want")
COORDINATES = (
    *MEASURES,
    *(f"{way}{name}{part}" for name in _VALUES for way in ("", "abs_") for part in ("", "_real", "_imag")),
)


@dataclass(frozen=True, eq=False)
class Elements:
    """Wrong elements of calls that agree in their dtypes and attributes. Arrays have an entry for each."""

    got: Array
    want: Array
    ulps: Array
    is_ordinary: Array
    # How many elements each stands for, which is 1 until they are thinned.
    counts: Array
    # Of an elementwise op. A gradient's seed comes last.
    operands: Sequence[Array] = ()
    # Of any other op: some of MEASURES, and the operands as text with a line for each, or "" if too large.
    measures: Mapping[str, Array] = field(default_factory=dict)
    texts: Array | None = None
    # Where in a large result each stands.
    notes: Array | None = None
    # In ULPs, where they differ from element to element.
    budgets: Array | None = None
    is_misplaced: Array | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    # The operand that a gradient is taken by, from 0.
    by: int | None = None
    note: str = ""
    # How far they have been thinned.
    coarseness: int = 0

    def __len__(self) -> int:
        return len(self.ulps)

    @property
    def signature(self) -> str:
        """Elements with the same one can be joined."""
        dtypes = [each.dtype.name for each in (self.got, self.want, *self.operands)]
        layout = sorted(self.measures), self._optional
        return repr((self.by, dtypes, layout, sorted(self.attributes.items()), self.note))

    @property
    def _optional(self) -> list[str]:
        """The columns that it has, of those that it need not."""
        return [
            name for name in ("texts", "notes", "budgets", "is_misplaced") if getattr(self, name) is not None
        ]

    def take(self, chosen: Array) -> Self:
        return self._with_columns([column[chosen] for column in self.columns()])

    @classmethod
    def joined(cls, alike: Sequence[Self]) -> Self:
        columns = zip(*(each.columns() for each in alike), strict=True)
        whole = alike[0]._with_columns([np.concatenate(column) for column in columns])
        return replace(whole, coarseness=max(each.coarseness for each in alike))

    def columns(self) -> list[Array]:
        measures = (self.measures[name] for name in sorted(self.measures))
        return [
            *self.operands,
            *measures,
            *(getattr(self, name) for name in self._optional),
            self.got,
            self.want,
            self.ulps,
            self.is_ordinary,
            self.counts,
        ]

    def _with_columns(self, columns: Sequence[Array]) -> Self:
        remaining = iter(columns)
        fields: dict[str, Any] = {"operands": [next(remaining) for _ in self.operands]}
        fields["measures"] = {name: next(remaining) for name in sorted(self.measures)}
        names = [*self._optional, "got", "want", "ulps", "is_ordinary", "counts"]
        fields |= dict(zip(names, remaining, strict=True))
        return replace(self, **fields)

    @cached_property
    def relations(self) -> Array:
        relations = relations_of(self.got, self.want)
        if self.is_misplaced is not None:
            relations[self.is_misplaced] |= BITS["misplaced"]
        return relations

    @cached_property
    def distances(self) -> Array:
        """The absolute errors."""
        if not dtype_of(self.want).is_inexact:
            return self.ulps
        with np.errstate(all="ignore"):
            return np.asarray(np.abs(wide(self.got) - wide(self.want)))

    @cached_property
    def parts(self) -> dict[str, Array]:
        """The real numbers of an elementwise op's operands, by name. A gradient's seed is none of them."""
        operands = self.operands if self.by is None else self.operands[:-1]
        return {
            name + suffix: part
            for name, operand in zip(OPERAND_NAMES, operands, strict=False)
            for suffix, part in parts_of(wide(operand)).items()
        }

    @cached_property
    def _coordinates(self) -> dict[str, Array]:
        known = {"want" + suffix: part for suffix, part in parts_of(wide(self.want)).items()} | self.parts
        if self.parts:
            known["largest"], known["smallest"] = extremes(np.stack(list(self.parts.values()), -1))
        return known | dict(self.measures)

    def coordinate(self, name: str) -> Array | None:
        """One of COORDINATES, or None if these elements have no such thing."""
        known, plain = self._coordinates, name.removeprefix("abs_")
        if plain in known:
            return known[name] if name == plain else np.abs(known[plain])
        if name != plain and f"{plain}_real" in known:
            with np.errstate(over="ignore"):
                return np.asarray(np.hypot(known[f"{plain}_real"], known[f"{plain}_imag"]))
        return None


def wide(values: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64, copy=False)
