"""Which cases ran, and which findings matter most."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from opgauge.results.model import CaseResult, Element, Finding, Kind

WORST_FIRST: tuple[Kind, ...] = (
    "crash",
    "timeout",
    "error",
    "shape",
    "dtype",
    "value",
    "special",
    "accuracy",
    "zero_sign",
)
# These leave no result to judge.
BLOCKING: frozenset[Kind] = frozenset({"crash", "timeout", "error"})
# The dtypes that models are made of, the commonest first. Any other comes after them.
_COMMON_DTYPES = (
    "float32",
    "bfloat16",
    "float16",
    "int32",
    "bool",
    "int64",
    "float64",
    "int8",
    "uint8",
    "uint32",
)
# How the reason starts of a case that fails since it has lost calls or all.
LOST = "ran before, and is now"
_ABOUT_AS_WIDE = 4
_RANK = {kind: rank for rank, kind in enumerate(WORST_FIRST)}


class Occurrence(NamedTuple):
    case: CaseResult
    finding: Finding


def ran(case: CaseResult) -> bool:
    """A case that fails with no finding did not run: it was due to, and the engine declined it."""
    return case.status in ("pass", "known") or bool(case.findings)


def ran_whole(case: CaseResult) -> bool:
    return ran(case) and not case.refused


def tested_something(cases: Sequence[CaseResult]) -> bool:
    """An empty or invalid call can pass with no kernel, so beside refused cases it shows nothing."""
    if any(case.values or case.findings for case in cases):
        return True
    return bool(cases) and all(map(ran, cases))


def severity(kind: Kind, ulp: float | None) -> tuple[int, float]:
    """A sort key that puts the worst first."""
    return _RANK[kind], -(ulp or 0.0)


# A fault of these forms may hang on the whole call: on its other dtypes, its size or its devices.
_BEYOND_CHECK = ("mixed", "python_scalar", "sizes", "layers", "rank_6", "vmap", "sharded")


def can_be_checked(occurrence: Occurrence) -> bool:
    """Whether the finding's inputs, its dtype and its form are all that `opgauge check` needs."""
    case, finding = occurrence
    is_one_op = finding.ops in ([], [case.op])
    return bool(shown_element(finding).inputs) and is_one_op and not case.form.startswith(_BEYOND_CHECK)


def bucketed[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    buckets: defaultdict[K, list[T]] = defaultdict(list)
    for item in items:
        buckets[key(item)].append(item)
    return dict(buckets)


def occurrences_in(cases: Iterable[CaseResult]) -> list[Occurrence]:
    return [Occurrence(case, finding) for case in cases for finding in case.findings]


def shown_element(finding: Finding) -> Element:
    return finding.plainest or finding


def ordinary_share(occurrences: Sequence[Occurrence]) -> float:
    """How much of one case's ordinary input these findings of it make wrong."""
    case = occurrences[0].case
    ordinary = [finding for _, finding in occurrences if finding.ordinary]
    wrong = sum(finding.ordinary_count or finding.count for finding in ordinary)
    judged = case.ordinary_values or case.values
    return min(wrong / judged, 1.0) if judged else float(bool(ordinary))


def importance(share: float, dtype: str) -> tuple[float, int]:
    """A sort key: by the share of ordinary input that is wrong, to a factor of two, and then by the dtype."""
    rarity = _COMMON_DTYPES.index(dtype) if dtype in _COMMON_DTYPES else len(_COMMON_DTYPES)
    return round(-math.log2(share)) if share else math.inf, rarity


def example_order(occurrence: Occurrence) -> tuple[object, ...]:
    """A sort key that puts first the worst ordinary finding among those that a reader can try at once."""
    case, finding = occurrence
    rank, error = severity(finding.kind, finding.ulp)
    is_awkward = not can_be_checked(occurrence)
    return not finding.ordinary, rank, is_awkward, case.form != "array", error, case.id, finding.family


def _plain_order(occurrence: Occurrence) -> tuple[object, ...]:
    """Like `example_order`, but within a kind the shortest inputs go before the largest error."""
    order = example_order(occurrence)
    return *order[:3], sum(map(len, shown_element(occurrence.finding).inputs)), *order[3:]


class Lead(NamedTuple):
    """The finding that stands for a fault, and the fault's `ordinary_share` in that finding's case."""

    occurrence: Occurrence
    share: float

    @property
    def order(self) -> tuple[object, ...]:
        return *importance(self.share, self.occurrence.case.dtype), *_plain_order(self.occurrence)


def lead_of(occurrences: Sequence[Occurrence]) -> Lead:
    """Taken from the commonest dtype in which the fault is ordinary, and about as wide as in any such."""
    by_case = bucketed(occurrences, lambda each: id(each.case))
    leads = [Lead(min(of_case, key=_plain_order), ordinary_share(of_case)) for of_case in by_case.values()]
    leads = [lead for lead in leads if lead.share and lead.occurrence.case.dtype in _COMMON_DTYPES] or leads
    widest = max(lead.share for lead in leads)
    wide = (lead for lead in leads if lead.share >= widest / _ABOUT_AS_WIDE)
    return min(wide, key=lambda lead: lead.order[1:])
