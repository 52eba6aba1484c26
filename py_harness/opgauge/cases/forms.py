"""Which cases an op has."""

from collections.abc import Iterable, Sequence

from opgauge.cases.arraywise import arraywise_forms
from opgauge.cases.call import Feature
from opgauge.cases.case import Case
from opgauge.cases.conversion import conversion_forms
from opgauge.cases.elementwise import Forms, elementwise_forms
from opgauge.cases.lanewise import lanewise_forms
from opgauge.cases.promotion import promotion_forms
from opgauge.dtypes import BITS, DType
from opgauge.table.record import Arraywise, Conversion, Elementwise, Lanewise, Op


def forms_of(op: Op, dtype: DType, features: frozenset[Feature], seed: int = 0) -> Forms:
    """Each form's name, and a function that builds its trials. Nothing is worked out until then."""
    if isinstance(op, Conversion):
        return conversion_forms(op, dtype, seed)
    if isinstance(op, Lanewise):
        return lanewise_forms(op, dtype, features, seed)
    if isinstance(op, Arraywise):
        return arraywise_forms(op, dtype, seed)
    assert isinstance(op, Elementwise)
    own = elementwise_forms(op, dtype, features, seed) if dtype in op.dtypes else {}
    return {**own, **(promotion_forms(op, dtype, seed) if _promotes(op, features) else {})}


def dtypes_of(op: Op, features: frozenset[Feature]) -> Sequence[DType]:
    """The op's dtypes, and those that the engine promotes to one of them."""
    return list(dict.fromkeys([*(BITS if _promotes(op, features) else ()), *op.dtypes]))


def cases_of(ops: Iterable[Op], features: frozenset[Feature]) -> list[Case]:
    return [
        Case(op, dtype, form)
        for op in ops
        for dtype in dtypes_of(op, features)
        for form in forms_of(op, dtype, features)
    ]


def _promotes(op: Op, features: frozenset[Feature]) -> bool:
    return "jax_promotion" in features and isinstance(op, Elementwise) and op.promotes is not None
