"""A case, and the trials that make it up. They hold inputs only: the oracle has the answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.program import Constant, Parameter, Program
from opgauge.table.record import Op
from opgauge.table.rows import Rows, rows_of

# An invalid call must raise. On inputs that are left open, anything but a crash or a hang will do.
type Expects = Literal["values", "error", "no crash"]
# Each form's name, and a function that builds its trials. Nothing is worked out until then.
type Forms = Mapping[str, Callable[[], Sequence["Trial"]]]

# The family of inputs that someone gave.
GIVEN = "given"


@dataclass(frozen=True)
class Case:
    op: Op
    dtype: DType
    form: str

    @property
    def id(self) -> str:
        return f"{self.op.name}/{self.dtype.name}/{self.form}"


@dataclass(frozen=True, eq=False)
class Trial:
    """One program, executed once per entry of its feeds' first axis. There is a feed for each parameter."""

    program: Program
    feeds: Sequence[Array]
    # On the fast path: the rows, and for each execution and element of an output, its flat position among
    # their results. Otherwise: the family of each execution.
    rows: Rows | None = None
    positions: Array | None = None
    families: Sequence[str] = (GIVEN,)
    expects: Expects = "values"

    @property
    def executions(self) -> int:
        return len(self.feeds[0]) if self.feeds else 1

    @property
    def operands(self) -> list[Array]:
        """The feeds and the constants, in order, each with a first axis that counts executions."""
        feeds = iter(self.feeds)
        return [
            np.broadcast_to(each.value, (self.executions, *each.shape))
            if isinstance(each, Constant)
            else next(feeds)
            for each in self.program.operands
        ]


def trial_of(
    program: Program,
    feeds: Sequence[Array],
    families: Sequence[str] | None = None,
    meanings: Mapping[str, str] | None = None,
) -> Trial:
    """The trial of any program, on the fast path where that applies."""
    trial = Trial(program, feeds)
    labels = [GIVEN] * trial.executions if families is None else families
    on_rows = rows_of(program, trial.operands, np.array(labels, object), meanings)
    return Trial(program, feeds, *on_rows) if on_rows else Trial(program, feeds, families=labels)


def family_labels(sizes: Mapping[str, int]) -> Array:
    return np.repeat(np.array(list(sizes), object), list(sizes.values()))


def parameters_for(feeds: Sequence[Array]) -> list[Parameter]:
    return [Parameter(feed.shape[1:], dtype_of(feed)) for feed in feeds]
