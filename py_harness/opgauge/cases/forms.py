"""Which cases an op has."""

from collections.abc import Iterable, Sequence
from functools import singledispatch

from opgauge.cases.case import Case, Forms
from opgauge.cases.conversion import conversion_forms
from opgauge.cases.drawn import drawn_forms
from opgauge.cases.elementwise import elementwise_forms
from opgauge.cases.lanewise import lanewise_forms
from opgauge.cases.layouts import layout_forms
from opgauge.cases.promotion import promotes, promotion_forms
from opgauge.dtypes import BITS, DType
from opgauge.program import Feature
from opgauge.table.record import Conversion, Elementwise, Lanewise, Op


@singledispatch
def _forms_on_rows(op: Op, dtype: DType, features: frozenset[Feature], seed: int) -> Forms:
    """The forms that a kind of record has on the fast path."""
    return {}


_forms_on_rows.register(Elementwise, elementwise_forms)
_forms_on_rows.register(Conversion, conversion_forms)
_forms_on_rows.register(Lanewise, lanewise_forms)


def forms_of(op: Op, dtype: DType, features: frozenset[Feature], seed: int = 0) -> Forms:
    promoting = promotion_forms(op, dtype, features, seed)
    if dtype not in op.dtypes:
        return promoting
    if op.only_layouts:
        return layout_forms(op, dtype, seed)
    stated = {**_forms_on_rows(op, dtype, features, seed), **promoting, **layout_forms(op, dtype, seed)}
    drawn = drawn_forms(op, dtype, features, seed)
    forms = stated | {name: build for name, build in drawn.items() if name not in stated}
    # The first form is an ordinary call.
    return {name: forms[name] for name in sorted(forms, key=lambda name: name.startswith("invalid"))}


def dtypes_of(op: Op, features: frozenset[Feature]) -> Sequence[DType]:
    """The op's dtypes, and those that the engine promotes to one of them."""
    return list(dict.fromkeys([*(BITS if promotes(op, features) else ()), *op.dtypes]))


def cases_of(ops: Iterable[Op], features: frozenset[Feature]) -> list[Case]:
    return [
        Case(op, dtype, form)
        for op in ops
        for dtype in dtypes_of(op, features)
        for form in forms_of(op, dtype, features)
    ]
