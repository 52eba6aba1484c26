"""The collectives. The first axis counts devices: each holds one slice of the operand, and of the result."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, INT32, Array
from opgauge.program import Shape
from opgauge.table.budgets import EXACT, SUM
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.record import always
from opgauge.table.structured import Structured
from opgauge.table.transforms import DEVICES


def _across(function: Callable[[Array], Any], leading_axes: int) -> Callable[[Any, Array], Any]:
    def formula(m: Any, x: Array) -> Any:
        if x.shape[:leading_axes] != (DEVICES,) * leading_axes:
            raise ValueError(f"the first {leading_axes} axes must count the {DEVICES} devices")
        return function(x)

    return formula


def _collective(
    name: str, function: Callable[[Array], Any], leading_axes: int = 1, **fields: Any
) -> Structured:
    def sampler(d: Draw, shape: Shape) -> Layout:
        return Layout([(DEVICES,) * leading_axes + shape], terms=DEVICES)

    samples = Samples(sampler, ranks=(1, 2), large_families=["whole"], maps=False)
    formula, dtypes = _across(function, leading_axes), (INT32, BFLOAT16, FLOAT32, FLOAT64)
    return Structured(
        name,
        formula,
        dtypes,
        devices=DEVICES,
        families=("whole", "typical"),
        samples=samples,
        differentiable=1,
        **fields,
    )


_moving = partial(_collective, budget=EXACT, native=True)
_summing = partial(_collective, budget=SUM, structure="multilinear", whole=True, free_sign=always)

OPS = (
    _summing("all_reduce", lambda x: np.stack([x.sum(0)] * DEVICES)),
    _summing("reduce_scatter", lambda x: x.sum(0), leading_axes=2),
    _moving("all_gather", lambda x: np.stack([x] * DEVICES)),
    _moving("all_to_all", lambda x: np.swapaxes(x, 0, 1), leading_axes=2),
    _moving("collective_permute", lambda x: np.roll(x, 1, 0)),
)
