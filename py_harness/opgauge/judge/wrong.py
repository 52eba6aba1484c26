"""The wrong elements of one output of a trial, each with the operands that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from opgauge.dtypes import Array
from opgauge.program import Program, Shape
from opgauge.text import to_text

# What one row of operands is: an element of each, a lane, or the whole arrays of one execution.
type Grain = Literal["element", "lane", "array"]

_LONGEST_LANE_SHOWN = 64


def shown_inputs(grain: Grain, operands: Sequence[Array], row: int) -> list[str]:
    """The row's operands as text, if they are all that `opgauge check` needs."""
    is_short_lane = grain == "lane" and 0 < operands[0].shape[-1] <= _LONGEST_LANE_SHOWN
    return [to_text(operand[row]) for operand in operands] if grain == "element" or is_short_lane else []


@dataclass(frozen=True, eq=False)
class WrongElements:
    program: Program
    # Which of the program's outputs. For a factorisation, which identity its outputs fail.
    output: int
    identity: str | None
    # All operands, a gradient's tangent last. The first axis of each counts rows.
    grain: Grain
    operands: Sequence[Array]
    # Of all executions' results together.
    shape: Shape
    # One entry per wrong element, from here on. `places` are flat indices into `shape`. Elements that came
    # from the same operands, and are the same result of them, share their entry of `positions`.
    rows: Array
    places: Array
    positions: Array
    families: Array
    verdicts: Array
    errors: Array
    budgets: Array
    got: Array
    want: Array

    def groups(self) -> list[Array]:
        """The elements' numbers, by family and verdict."""
        families = np.unique(self.families.astype(str), return_inverse=True)[1]
        keys = families * (int(self.verdicts.max(initial=0)) + 1) + self.verdicts
        return [np.flatnonzero(keys == key) for key in np.unique(keys)]

    def inputs(self, element: int) -> list[str]:
        return shown_inputs(self.grain, self.operands, self.rows[element])

    def index(self, element: int) -> tuple[int, ...]:
        """The execution, then the element's index in the output."""
        return tuple(map(int, np.unravel_index(self.places[element], self.shape)))

    def whereabouts(self, element: int) -> str | None:
        notes = []
        if self.identity:
            notes.append(f"element {list(self.index(element)[1:])} of {self.identity}")
        elif self.grain != "element" and (place := self._place_in_row(element)) is not None:
            result = "the result" if len(self.program.outputs) == 1 else f"result {self.output + 1}"
            notes.append(f"element {place} of {result}")
        elif len(self.program.outputs) > 1:
            notes.append(f"result {self.output + 1}")
        if self.grain == "element" and len(dtypes := dict.fromkeys(str(x.dtype) for x in self.operands)) > 1:
            notes.append(f"operands of {' and '.join(dtypes)}")
        if not self.inputs(element) and len(self.program.nodes) == 1:
            notes.append(f"operands of shape {' and '.join(str(x.shape[1:]) for x in self.operands)}")
            attributes = self.program.last.attributes.items()
            notes += [f"{name}={value}" for name, value in attributes if not isinstance(value, Program)]
        return "; ".join(notes) or None

    def _place_in_row(self, element: int) -> list[int] | None:
        if self.grain == "array":
            return list(self.index(element)[1:])
        if len(self.shape) - 1 != len(self.program.operands[0].shape):
            return None
        axis = self.program.last.attributes.get("axis", -1)
        return [self.index(element)[1:][axis]]
