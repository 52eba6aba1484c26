"""From a sample call on whole arrays to its trials: one execution per family."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from opgauge.cases.case import Forms, Trial, parameters_for, trial_of
from opgauge.cases.families import arrays
from opgauge.cases.families.draws import generator
from opgauge.cases.families.lanes import long_lanes
from opgauge.cases.families.values import PRECEDENCE, core_of, families_of
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Constant, Parameter, Program, Shape, Type, single
from opgauge.table.layout import Indices, Layout, Made
from opgauge.table.record import Elementwise, Op


def layout_forms(op: Op, dtype: DType, seed: int) -> Forms:
    return {name: partial(layout_trials, op, dtype, seed, layouts) for name, layouts in op.layouts.items()}


def layout_trials(op: Op, dtype: DType, seed: int, layouts: Sequence[Layout]) -> list[Trial]:
    return [trial for layout in layouts for trial in _trials(op, dtype, seed, layout)]


def program_for(op: Op, layout: Layout, operands: Sequence[Parameter | Constant]) -> Program:
    if layout.invalid:
        return single(op, operands, layout.attributes, [Type(operands[0].shape, operands[0].dtype)])
    program = op.program(operands, layout.attributes)
    kept = program.outputs if layout.outputs is None else [program.outputs[at] for at in layout.outputs]
    return replace(program, outputs=tuple(kept))


def families_for(op: Op, dtype: DType, layout: Layout) -> list[str]:
    is_made = not any(isinstance(operand, tuple) for operand in layout.operands)
    return [
        family for family in layout.families or op.families if is_made or arrays.has_family(dtype, family)
    ]


def feeds_for(op: Op, dtype: DType, seed: int, layout: Layout, families: Sequence[str]) -> list[Array]:
    """An array for each operand, whose first axis counts the families."""
    rng = _generator(seed, dtype, layout)
    feeds = []
    for position, operand in enumerate(layout.operands):
        if isinstance(operand, Indices):
            indices = rng.integers(operand.low, operand.high, (len(families), *operand.shape))
            feeds.append(indices.astype(operand.dtype.numpy))
        elif isinstance(operand, Made):
            made = (
                as_dtype(np.asarray(operand.make(rng, family)), operand.dtype or dtype) for family in families
            )
            feeds.append(np.stack([np.broadcast_to(each, operand.shape) for each in made]))
        else:
            own = op.operand_dtypes.get(position, dtype) if isinstance(op, Elementwise) else dtype
            known = [family if own == dtype else "whole" for family in families]
            drawn = [_values(op, own, seed, layout, rng, operand, family) for family in known]
            if position == 0:
                drawn = [arrays.with_lone_value(rng, *pair) for pair in zip(drawn, families, strict=True)]
            feeds.append(np.stack(drawn))
    return feeds


def _generator(seed: int, dtype: DType, layout: Layout) -> np.random.Generator:
    return generator(seed, "arrays", dtype, [each for each in layout.operands if isinstance(each, tuple)])


def _values(
    op: Op, dtype: DType, seed: int, layout: Layout, rng: np.random.Generator, shape: Shape, family: str
) -> Array:
    if family == "whole":
        terms = layout.terms or max(map(math.prod, layout.shapes)) if op.budget.accumulates else 1
        values = arrays.small_whole_numbers(rng, dtype, shape, terms, op.factors)
    elif family in arrays.OF_ANY_DTYPE:
        values = arrays.OF_ANY_DTYPE[family](rng, dtype, shape)
    else:
        # In a product, specials must be sparse, or every result is NaN.
        share = (
            1 / max(shape, default=1) if family == "specials" and op.budget.accumulates and all(shape) else 1
        )
        known = family if family in families_of(dtype, seed) else "typical"
        values = arrays.mixed_with_typical(rng, dtype, shape, known, seed, share)
    return values if op.domain is None or dtype.kind == "bool" else _within(rng, values, dtype, *op.domain)


def _within(rng: np.random.Generator, values: Array, dtype: DType, low: float, high: float) -> Array:
    """Each value outside the range gives way to one drawn evenly from it."""

    def inside(x: Array) -> Array:
        return np.asarray((dtype.widen(x).real >= low) & (dtype.widen(x).real <= high))

    start, end = max(low, dtype.min / 2), min(high, dtype.max / 2)
    start, end = (
        (max(start, end - 2**20), end)
        if low == -math.inf
        else (start, min(end, start + 2**20) if high == math.inf else end)
    )
    others = as_dtype(rng.uniform(start, end, values.shape), dtype)
    others = np.where(inside(others), others, as_dtype(np.array((start + end) / 2), dtype))
    return np.where(inside(values), values, others)


def _trials(op: Op, dtype: DType, seed: int, layout: Layout) -> list[Trial]:
    if layout.fill:
        return _filled(op, dtype, seed, layout)
    if layout.families == ["long"]:
        return [_long_product(op, dtype, seed, layout)]
    families = families_for(op, dtype, layout)[: 1 if layout.invalid or layout.constants else None]
    feeds = feeds_for(op, dtype, seed, layout, families)
    operands = [
        Constant(feed[0, ...]) if at in layout.constants else parameter
        for at, (feed, parameter) in enumerate(zip(feeds, parameters_for(feeds), strict=True))
    ]
    program = program_for(op, layout, operands)
    feeds = [feed for at, feed in enumerate(feeds) if at not in layout.constants]
    return [Trial(program, feeds, expects="error") if layout.invalid else trial_of(program, feeds, families)]


def _filled(op: Op, dtype: DType, seed: int, layout: Layout) -> list[Trial]:
    rng = _generator(seed, dtype, layout)
    typical: Callable[[], Array] = partial(
        arrays.mixed_with_typical, rng, dtype, layout.shapes[0], "typical", seed
    )
    edges, ranks = core_of(dtype)
    if layout.fill == "scalar":
        feeds = [np.array([typical() for _ in edges]), edges]
        families = [PRECEDENCE[rank] for rank in ranks]
        return [trial_of(program_for(op, layout, parameters_for(feeds)), feeds, families)]
    feeds, fills = [typical()[None]], families_of(dtype, seed).get("specials", edges)
    if layout.fill == "python":
        # Frameworks differ on which larger Python numbers they take for a dtype.
        fills = fills[(fills == 0) | (fills == 1)]
    constants = (Constant(np.array(fill), weak=layout.fill == "python") for fill in fills)
    return [
        trial_of(program_for(op, layout, [*parameters_for(feeds), each]), feeds, ["specials"])
        for each in constants
    ]


def _long_product(op: Op, dtype: DType, seed: int, layout: Layout) -> Trial:
    """Multiplying by one leaves a plain sum, with the lanes' own traps for an accumulator."""
    (rows, length), second = layout.shapes
    lanes = long_lanes(dtype, length, seed)["long"][:2]
    feeds = [np.repeat(lanes[:, None], rows, 1), as_dtype(np.ones((2, *second), int), dtype)]
    return trial_of(program_for(op, layout, parameters_for(feeds)), feeds, ["long"] * 2)
