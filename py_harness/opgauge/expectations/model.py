"""The records of an expectations file."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from opgauge.results.model import CaseResult, Finding, Kind

FORMAT = 1

type Names = str | Annotated[list[str], Meta(min_length=1)]
type Ulps = Annotated[float, Meta(ge=0)]
type CaseKey = tuple[str, str, str]


class FindingKey(NamedTuple):
    """Which finding of a case."""

    kind: Kind
    family: str


class Ceiling(NamedTuple):
    max_count: int
    max_ulp: float | None

    def admits(self, finding: Finding) -> bool:
        too_far = self.max_ulp is not None and finding.ulp is not None and finding.ulp > self.max_ulp
        return finding.count <= self.max_count and not too_far


type Ceilings = dict[CaseKey, dict[FindingKey, Ceiling]]


def key_of(case: CaseResult) -> CaseKey:
    return case.op, case.dtype, case.form


def as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else names


class Cases(Struct, forbid_unknown_fields=True):
    """Every combination of these ops, dtypes and forms."""

    op: Names
    dtype: Names
    form: Names

    def case_keys(self) -> Iterator[CaseKey]:
        return product(as_list(self.op), as_list(self.dtype), as_list(self.form))


class Row(Cases, forbid_unknown_fields=True):
    kind: Kind
    # Both by family. One number for `max_ulp` holds for every family of the row.
    max_count: Annotated[dict[str, Annotated[int, Meta(ge=1)]], Meta(min_length=1)]
    max_ulp: Ulps | dict[str, Ulps] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.max_ulp, dict) and (strays := self.max_ulp.keys() - self.max_count.keys()):
            raise ValueError(f"max_ulp names the family `{min(strays)}`, and max_count does not")
        if self.kind == "accuracy" and any(each.max_ulp is None for each in self.ceilings().values()):
            raise ValueError("kind `accuracy` needs a max_ulp for every family")

    def ceilings(self) -> dict[FindingKey, Ceiling]:
        ulps = self.max_ulp if isinstance(self.max_ulp, dict) else dict.fromkeys(self.max_count, self.max_ulp)
        return {
            FindingKey(self.kind, family): Ceiling(count, ulps.get(family))
            for family, count in self.max_count.items()
        }


class Example(Struct, forbid_unknown_fields=True, omit_defaults=True):
    op: str
    dtype: str
    form: str
    inputs: list[str]
    got: str
    want: str
    kind: Kind
    ulp: float | None = None


class Expectation(Struct, kw_only=True, forbid_unknown_fields=True):
    """The findings that share one cause."""

    engine: str
    backend: str
    reason: Annotated[str, Meta(min_length=1)]
    link: str | None = None
    seen_on: str = ""
    example: Example | None = None
    findings: list[Row]


class Ran(Struct, forbid_unknown_fields=True):
    """Cases that have run before, and so may not turn unsupported or skipped."""

    engine: str
    backend: str
    cases: list[Cases]


class ExpectationsFile(Struct, forbid_unknown_fields=True):
    format: int
    expectation: list[Expectation] = []
    ran: list[Ran] = []
