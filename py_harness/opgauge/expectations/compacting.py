"""Turns findings into ceilings, and ceilings into as few rows as say exactly the same."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import ROUND_CEILING, Context

from opgauge.dtypes import BY_NAME
from opgauge.expectations.model import CaseKey, Cases, Ceiling, Ceilings, FindingKey, Row, as_list, key_of
from opgauge.results.model import Kind
from opgauge.results.ranking import Occurrence

_THREE_DIGITS_UP = Context(prec=3, rounding=ROUND_CEILING)
_DTYPE_ORDER = {name: index for index, name in enumerate(BY_NAME)}

type _Box = tuple[tuple[str, ...], ...]


def ceilings_over(occurrences: Iterable[Occurrence]) -> Ceilings:
    """The lowest ceilings that admit these findings. One that occurs twice gets the larger of each."""
    ceilings: Ceilings = defaultdict(dict)
    for case, finding in occurrences:
        ulp = finding.ulp if finding.kind in ("accuracy", "value") else None
        if ulp is None and finding.kind == "accuracy":
            ulp = float("inf") if case.max_ulp is None else case.max_ulp
        if ulp is not None:
            ulp = float(_THREE_DIGITS_UP.create_decimal(repr(float(ulp))))
        of_case, key = ceilings[key_of(case)], FindingKey(finding.kind, finding.family)
        count, earlier_ulp = of_case.get(key, (0, ulp))
        larger_ulp = None if ulp is None or earlier_ulp is None else max(ulp, earlier_ulp)
        of_case[key] = Ceiling(max(count, finding.count), larger_ulp)
    return dict(ceilings)


def rows_for(ceilings: Ceilings) -> list[Row]:
    alike: defaultdict[tuple[Kind, tuple[tuple[str, Ceiling], ...]], list[CaseKey]] = defaultdict(list)
    for key, of_case in ceilings.items():
        for kind in {each.kind for each in of_case}:
            families = sorted(
                (each.family, ceiling) for each, ceiling in of_case.items() if each.kind == kind
            )
            alike[kind, tuple(families)].append(key)
    rows = []
    for (kind, by_family), keys in alike.items():
        counts = {family: ceiling.max_count for family, ceiling in by_family}
        ulps = {family: ceiling.max_ulp for family, ceiling in by_family if ceiling.max_ulp is not None}
        is_uniform = len({ceiling.max_ulp for _, ceiling in by_family}) == 1
        max_ulp = by_family[0][1].max_ulp if is_uniform else ulps
        rows += [Row(box.op, box.dtype, box.form, kind, counts, max_ulp) for box in cases_for(keys)]
    return sorted(rows, key=lambda row: (_reading_order(row), row.kind))


def cases_for(keys: Iterable[CaseKey]) -> list[Cases]:
    """Products of ops, dtypes and forms whose union is exactly `keys`."""
    boxes: list[_Box] = [tuple((name,) for name in key) for key in set(keys)]
    for axis in (2, 1, 0):
        joined: defaultdict[_Box, list[str]] = defaultdict(list)
        for box in boxes:
            joined[box[:axis] + box[axis + 1 :]] += box[axis]
        boxes = [(*rest[:axis], tuple(sorted(names)), *rest[axis:]) for rest, names in joined.items()]
    cases = [Cases(list(ops), sorted(dtypes, key=_dtype_order), list(forms)) for ops, dtypes, forms in boxes]
    return sorted(cases, key=_reading_order)


def _dtype_order(name: str) -> int:
    return _DTYPE_ORDER.get(name, len(_DTYPE_ORDER))


def _reading_order(cases: Cases) -> tuple[list[str], list[int], list[str]]:
    return as_list(cases.op), [_dtype_order(name) for name in as_list(cases.dtype)], as_list(cases.form)
