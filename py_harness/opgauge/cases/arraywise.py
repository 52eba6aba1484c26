"""The forms of an op on whole arrays: one execution per family."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from opgauge.cases.call import Call, Constant, Parameter
from opgauge.cases.case import Trial
from opgauge.cases.elementwise import Forms
from opgauge.cases.families.draws import as_dtype, generator
from opgauge.cases.families.lanes import long_lanes
from opgauge.cases.families.values import PRECEDENCE, core_of, families_of
from opgauge.cases.given import given_trial
from opgauge.dtypes import INT32, Array, DType, dtype_of
from opgauge.table.record import Arraywise, Layout

_FAMILIES = ("typical", "moderate", "random_bits", "specials", "subnormals")
_INDEX_SHAPE = (2, 5)
_LONG = 1000


def arraywise_forms(op: Arraywise, dtype: DType, seed: int) -> Forms:
    return {name: partial(_trials, op, dtype, seed, layouts) for name, layouts in op.layouts.items()}


def _trials(op: Arraywise, dtype: DType, seed: int, layouts: Sequence[Layout]) -> list[Trial]:
    return [trial for layout in layouts for trial in _of_layout(op, dtype, seed, layout)]


def _of_layout(op: Arraywise, dtype: DType, seed: int, layout: Layout) -> list[Trial]:
    rng = generator(seed, "arrays", dtype, layout.shapes)
    values = families_of(dtype, seed)

    def drawn(family: str, shape: tuple[int, ...]) -> Array:
        typical = rng.choice(values["typical"], shape)
        # In a product, specials must be sparse, or every result is NaN.
        share = 1 / max(shape) if family == "specials" and op.budget.accumulates else 1
        return np.where(rng.random(shape) < share, rng.choice(values[family], shape), typical)

    def call(*operands: Array | Constant) -> Call:
        specs = (
            operand if isinstance(operand, Constant) else Parameter(operand.shape[1:], dtype_of(operand))
            for operand in operands
        )
        return Call(op, tuple(specs), layout.attributes)

    edges, ranks = core_of(dtype)
    if layout.fill == "constant":
        array = drawn("typical", layout.shapes[0])[None]
        fills = values.get("specials", edges)
        return [given_trial(call(array, Constant(np.array(fill))), [array], "specials") for fill in fills]
    if layout.fill == "scalar":
        arrays = np.array([drawn("typical", layout.shapes[0]) for _ in edges])
        return [given_trial(call(arrays, edges), [arrays, edges], np.array(PRECEDENCE, object)[ranks])]
    if (length := layout.shapes[0][-1] if layout.shapes[0] else 0) > _LONG:
        lanes = long_lanes(dtype, length, seed)["long"][:2]
        # Multiplying by one leaves a plain sum, with the lanes' own traps for an accumulator.
        feeds = [
            np.repeat(lanes[:, None], layout.shapes[0][0], 1),
            as_dtype(np.ones((2, *layout.shapes[1]), int), dtype),
        ]
        return [given_trial(call(*feeds), feeds, "long")]
    families = [family for family in _FAMILIES if family in values][: 1 if layout.invalid else None]
    feeds = [np.array([drawn(family, shape) for family in families]) for shape in layout.shapes]
    if layout.indices_into:
        feeds.append(rng.integers(0, layout.indices_into, (len(families), *_INDEX_SHAPE)).astype(INT32.numpy))
    if layout.invalid:
        return [Trial(call(*feeds), feeds, expects="error")]
    return [given_trial(call(*feeds), feeds, families)]
