"""The records of an expectations file."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from opgauge.errors import UsageError, unknown_name
from opgauge.expectations.ranges import parse_ranges
from opgauge.judge.elements.record import COORDINATES
from opgauge.judge.elements.relations import RELATIONS
from opgauge.results.model import CaseResult, Finding, Kind

FORMAT = 2

type Names = str | Annotated[list[str], Meta(min_length=1)]
type Ceiling = Annotated[float, Meta(ge=0)]
type CaseKey = tuple[str, str, str]
type CallKind = Literal["error", "crash", "timeout", "shape", "dtype"]


def key_of(case: CaseResult) -> CaseKey:
    return case.op, case.dtype, case.form


def as_list(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []


class Region(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where a fault happens, and what comes back there."""

    # Any of these ops or, for a program, exactly those of its smallest form.
    op: Names | None = None
    ops: Annotated[list[str], Meta(min_length=1)] | None = None
    dtype: Names
    # By default, every form.
    form: Names | None = None
    # The operands that gradients are taken by. With none, the region holds no gradient.
    by: Names | None = None
    where: dict[str, str | int | float] = {}
    attributes: dict[str, Any] = {}
    # For wrong elements: relations, and ceilings that all hold for any other finite result.
    result: Names | None = None
    max_ulp: Ceiling | None = None
    max_abs: Ceiling | None = None
    # For a call that fails as a whole.
    kind: CallKind | None = None
    cause: str | None = None
    # The region is stale if this form runs without the fault. A rare fault escapes some seeds or CPUs.
    seen_in: str | None = None
    rare: bool = False

    def __post_init__(self) -> None:
        if (self.op is None) == (self.ops is None):
            raise ValueError("a region needs either `op` or `ops`")
        if (self.kind is None) != (self.cause is None):
            raise ValueError("`kind` and `cause` go together")
        if (self.kind is None) != (self.result is not None or self.has_ceiling):
            raise ValueError("a region needs `result`, `max_ulp` or `max_abs`, or else `kind` and `cause`")
        for what, names, choices in (
            ("coordinate", self.where, COORDINATES),
            ("result", as_list(self.result), RELATIONS),
        ):
            for name in names:
                if name not in choices:
                    raise ValueError(str(unknown_name(what, name, choices)))
        try:
            for ranges in self.where.values():
                parse_ranges(str(ranges))
        except UsageError as error:
            raise ValueError(str(error)) from None

    @property
    def has_ceiling(self) -> bool:
        return self.max_ulp is not None or self.max_abs is not None

    @property
    def usual_form(self) -> str:
        return self.seen_in or next(iter(as_list(self.form)), "array" if self.by is None else "reverse")


class Cases(Struct, forbid_unknown_fields=True):
    """Every combination of these ops, dtypes and forms."""

    op: Names
    dtype: Names
    form: Names

    def case_keys(self) -> Iterator[CaseKey]:
        return product(as_list(self.op), as_list(self.dtype), as_list(self.form))


class Counts(Cases, forbid_unknown_fields=True, omit_defaults=True):
    """Format 1's way to expect findings: by how many there are in each family."""

    kind: Kind
    max_count: Annotated[dict[str, Annotated[int, Meta(ge=1)]], Meta(min_length=1)]
    # By family, or one number for them all.
    max_ulp: Ceiling | dict[str, Ceiling] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.max_ulp, dict) and (strays := self.max_ulp.keys() - self.max_count.keys()):
            raise ValueError(f"max_ulp names the family `{min(strays)}`, and max_count does not")
        if self.kind == "accuracy" and any(self.ceiling(family) is None for family in self.max_count):
            raise ValueError("kind `accuracy` needs a max_ulp for every family")

    def ceiling(self, family: str) -> float | None:
        return self.max_ulp.get(family) if isinstance(self.max_ulp, dict) else self.max_ulp

    def names(self, finding: Finding) -> bool:
        return finding.kind == self.kind and finding.family in self.max_count

    def admits(self, alike: list[Finding]) -> bool:
        """Takes all of a case's findings of one kind and family."""
        family = alike[0].family
        ceiling, largest = self.ceiling(family), max(finding.ulp or 0 for finding in alike)
        is_few = sum(finding.count for finding in alike) <= self.max_count[family]
        return is_few and (ceiling is None or largest <= ceiling)


class Example(Struct, forbid_unknown_fields=True, omit_defaults=True):
    op: str
    dtype: str
    form: str
    inputs: list[str]
    got: str
    want: str
    kind: Kind
    ulp: float | None = None
    relative_error: float | None = None
    by: str | None = None
    message: str | None = None
    # How much of its case's ordinary input the cause makes wrong.
    ordinary_share: float = 0.0


class Expectation(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The findings that share one cause."""

    engine: str
    backend: str
    reason: Annotated[str, Meta(min_length=1)]
    link: str | None = None
    # The framework documents this behaviour.
    intended: bool = False
    seen_on: str = ""
    example: Example | None = None
    regions: list[Region] = []
    findings: list[Counts] = []


class Ran(Struct, forbid_unknown_fields=True):
    """Cases that have run before, and so may not turn unsupported or skipped."""

    engine: str
    backend: str
    cases: list[Cases]


class ExpectationsFile(Struct, forbid_unknown_fields=True):
    format: int
    expectation: list[Expectation] = []
    ran: list[Ran] = []
    # Names that are not in the table, and are no mistake.
    own_ops: list[str] = []
