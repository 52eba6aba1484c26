"""A case, and the trials that make it up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from opgauge.cases.call import Call
from opgauge.dtypes import Array, DType
from opgauge.oracle.reference import Reference
from opgauge.table.record import Op


@dataclass(frozen=True)
class Case:
    op: Op
    dtype: DType
    form: str

    @property
    def id(self) -> str:
        return f"{self.op.name}/{self.dtype.name}/{self.form}"


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of operands with their right results. The trials of several forms share one."""

    reference: Reference
    # The family of each row.
    families: Array
    # The operands as the engine gets them, where it converts them before the op.
    unconverted: Sequence[Array] | None = None

    @property
    def operands(self) -> Sequence[Array]:
        return self.unconverted or self.reference.operands


@dataclass(frozen=True, eq=False)
class Trial:
    """One call, executed once per entry of its feeds' first axis."""

    call: Call
    feeds: Sequence[Array]
    # With no sample there is no right result: the call is invalid, or its inputs are left open.
    sample: Sample | None = None
    # For each execution and element of the result, its flat position among the sample's results.
    positions: Array | None = None
    expects: Literal["values", "error", "no crash"] = "values"

    @property
    def executions(self) -> int:
        return 1 if self.positions is None else len(self.positions)

    def right_results(self) -> Array:
        """The exact results, rounded once."""
        assert self.sample is not None and self.positions is not None
        reference = self.sample.reference
        reference.refine(np.ravel(self.positions) // max(reference.width, 1))
        return reference.rounded(self.positions)


def family_labels(sizes: Mapping[str, int]) -> Array:
    return np.repeat(np.array(list(sizes), object), list(sizes.values()))
