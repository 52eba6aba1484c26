"""Says the same in fewer rows."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from opgauge.dtypes import BY_NAME
from opgauge.expectations.model import CaseKey, Cases, Region, as_list

_DTYPE_ORDER = {name: index for index, name in enumerate(BY_NAME)}

type _Box = tuple[tuple[str, ...], ...]


def compacted(regions: Iterable[Region]) -> list[Region]:
    """Joins regions that differ only in their ops, their dtypes or the operands of their gradients."""
    alike: dict[str, tuple[Region, list[CaseKey]]] = {}
    for region in regions:
        rest = replace(region, op=region.op and "", dtype="", by=region.by and "")
        keys = alike.setdefault(repr(rest), (rest, []))[1]
        keys += Cases(region.op or "", region.dtype, region.by or "").case_keys()
    joined = [
        replace(
            rest, op=None if rest.ops else box.op, dtype=box.dtype, by=None if rest.by is None else box.form
        )
        for rest, keys in alike.values()
        for box in cases_for(keys)
    ]
    return sorted(joined, key=lambda each: (each.ops or as_list(each.op), _order(each.dtype), repr(each)))


def cases_for(keys: Iterable[CaseKey]) -> list[Cases]:
    """Products of ops, dtypes and forms whose union is exactly `keys`."""
    boxes: list[_Box] = [tuple((name,) for name in key) for key in set(keys)]
    for axis in (2, 1, 0):
        joined: defaultdict[_Box, list[str]] = defaultdict(list)
        for box in boxes:
            joined[box[:axis] + box[axis + 1 :]] += box[axis]
        boxes = [(*rest[:axis], tuple(sorted(names)), *rest[axis:]) for rest, names in joined.items()]
    cases = [Cases(list(ops), sorted(dtypes, key=_order), list(forms)) for ops, dtypes, forms in boxes]
    return sorted(cases, key=lambda each: (each.op, _order(each.dtype), each.form))


def _order(dtypes: str | list[str]) -> list[int]:
    return [_DTYPE_ORDER.get(name, len(_DTYPE_ORDER)) for name in as_list(dtypes)]
