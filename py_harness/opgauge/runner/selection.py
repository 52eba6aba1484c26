"""Which cases a command means, and which of them belong to a shard."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

from opgauge.cases.case import Case
from opgauge.cases.forms import cases_of
from opgauge.dtypes import DType, dtype_named
from opgauge.errors import UsageError, unknown_name
from opgauge.program import Feature
from opgauge.results.model import Shard
from opgauge.table.record import Op
from opgauge.table.registry import OPS, op_named


@dataclass(frozen=True)
class Selection:
    """An empty field selects all."""

    ops: Sequence[Op] = ()
    dtypes: Sequence[DType] = ()
    forms: Sequence[str] = ()

    @classmethod
    def named(cls, ops: Sequence[str], dtypes: Sequence[str], forms: Sequence[str] = ()) -> "Selection":
        """Each name may be several, with commas between."""
        return cls(
            list(dict.fromkeys(map(op_named, _split(ops)))),
            list(dict.fromkeys(map(dtype_named, _split(dtypes)))),
            [form.lower() for form in _split(forms)],
        )

    def cases(self, features: frozenset[Feature]) -> list[Case]:
        of_ops = cases_of(self.ops or OPS.values(), features)
        cases = [case for case in of_ops if not self.dtypes or case.dtype in self.dtypes]
        if not cases:
            raise UsageError(f"no case is selected: {self.dtypes_on_offer()}")
        offered = {case.form for case in cases}
        if missing := [form for form in self.forms if form not in offered]:
            raise unknown_name("form", missing[0], offered)
        return [case for case in cases if not self.forms or case.form in self.forms]

    def pairs(self) -> int:
        """About how many pairs of op and dtype there are."""
        return sum(len(self.dtypes or op.dtypes) for op in self.ops or OPS.values())

    def dtypes_on_offer(self) -> str:
        return "; ".join(f"{op.name} takes {', '.join(dtype.name for dtype in op.dtypes)}" for op in self.ops)


@cache
def every_form_of(op: str) -> frozenset[str]:
    """On any engine, in any dtype."""
    return frozenset(case.form for case in cases_of([OPS[op]], frozenset(get_args(Feature.__value__))))


def parse_shard(text: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise UsageError(f"--shard takes I/N with I from 1 to N, such as 2/4; got {text!r}")
    return int(numbers[1]), int(numbers[2])


def take_shard[T](parts: Sequence[T], shard: tuple[int, int] | None) -> tuple[Sequence[T], Shard | None]:
    """Deals the parts out in turn. Their reprs must say all that they do."""
    if shard is None:
        return parts, None
    index, count = shard
    if count > len(parts):
        raise UsageError(f"this selection splits into {len(parts)} shards at most, not {count}")
    return parts[index - 1 :: count], Shard(
        index, count, hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
    )


def _split(names: Sequence[str]) -> list[str]:
    return [name.strip() for listed in names for name in listed.split(",")]
