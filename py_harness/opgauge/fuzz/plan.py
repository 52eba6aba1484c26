"""Which programs a command means."""

import hashlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from opgauge.dtypes import FLOAT32
from opgauge.errors import UsageError
from opgauge.fuzz.drawing.aim import Aim
from opgauge.program import Feature, Parameter
from opgauge.results.model import Shard
from opgauge.runner.selection import Selection
from opgauge.table.record import Op


@dataclass(frozen=True)
class Plan:
    selection: Selection
    seed: int
    # One of the two is given.
    programs: int | None
    minutes: float | None
    part: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.part and self.programs and self.part[1] > self.programs:
            raise UsageError(f"{self.programs} programs cannot be split into {self.part[1]} shards")

    def aim(self, features: frozenset[Feature]) -> Aim:
        aim = Aim(self.seed, *self._names, features)
        if not aim.ops:
            raise UsageError(f"no op can be drawn on this engine: {self.selection.dtypes_on_offer()}")
        return aim

    def indices(self) -> Iterator[int]:
        index, count = self.part or (1, 1)
        return itertools.islice(itertools.count(), index - 1, self.programs, count)

    @property
    def count(self) -> int | None:
        index, count = self.part or (1, 1)
        return self.programs and len(range(index - 1, self.programs, count))

    @property
    def seconds(self) -> float:
        return 60 * (self.minutes or math.inf)

    @property
    def shard(self) -> Shard | None:
        whole = repr((self.seed, self._names, self.programs, self.minutes))
        return self.part and Shard(*self.part, hashlib.sha256(whole.encode()).hexdigest()[:16])

    @property
    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Sorted, so that the order of the options changes no program."""
        ops = {name for op in self.selection.ops for name in _steps_of(op)}
        return tuple(sorted(ops)), tuple(sorted(dtype.name for dtype in self.selection.dtypes))


def _steps_of(op: Op) -> list[str]:
    """A chain stands for its ops."""
    if op.body is None:
        return [op.name]
    return [node.op.name for node in op.program([Parameter((), FLOAT32)] * op.arity).nodes]
