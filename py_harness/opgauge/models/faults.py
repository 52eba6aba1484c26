"""What is wrong with an op or a group of ops."""

from collections.abc import Sequence
from dataclasses import dataclass

from opgauge.dtypes import Array
from opgauge.models.device import Failure
from opgauge.models.measurement import Measurement
from opgauge.models.steps import Block, Step


@dataclass(frozen=True, eq=False)
class Fault:
    # In order, without constants. It is empty where the fault could not be pinned to any.
    steps: Sequence[Step]
    # What shows it, on these arguments.
    piece: Block
    arguments: Sequence[Array]
    evidence: Failure | Sequence[Measurement]
    # Of an elementwise op alone: all its operands.
    operands: Sequence[Array] = ()

    @property
    def ops(self) -> list[str]:
        return [step.name for step in self.steps]
