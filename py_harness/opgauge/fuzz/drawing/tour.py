"""Goes through every pair of producer and consumer in turn, the most rewritten ops first."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from opgauge.cases.families.draws import generator
from opgauge.dtypes import INT32, DType
from opgauge.fuzz.drawing.aim import Aim, chosen
from opgauge.fuzz.drawing.calls import drawn_shape, layout_for, variants_of
from opgauge.fuzz.drawing.draft import Draft
from opgauge.fuzz.drawing.growth import Growth
from opgauge.program import Shape
from opgauge.table.layout import Draw, Layout
from opgauge.table.record import Op, of_output

type Pair = tuple[Op, Op]

_PAIRS_PER_PROGRAM = 12
_ATTEMPTS = 4
# Ops of at least this weight meet each other before any others meet.
_FOREMOST = 2


@cache
def pairs_of(aim: Aim) -> list[Pair]:
    """Those whose dtypes can agree. Most start with the op that the one before ends with."""
    rng, routes = generator(aim.seed, "tour"), _routes(aim)
    takers = {op: set(op.dtypes) for op in aim.ops if _takes_any_values(aim, op)}
    foremost = [op for op, weight in aim.ops.items() if weight >= _FOREMOST]
    pairs = dict.fromkeys([*_walk(rng, foremost), *_walk(rng, list(aim.ops))])
    return [
        (producer, consumer)
        for producer, consumer in pairs
        if consumer in takers and not takers[consumer].isdisjoint(routes[producer])
    ]


def _walk(rng: np.random.Generator, ops: Sequence[Op]) -> Iterator[Pair]:
    """Round a shuffled ring, with each stride in turn."""
    ring, count = [ops[at] for at in rng.permutation(len(ops))], len(ops)
    for stride in rng.permutation(count).tolist():
        laps = math.gcd(stride, count)
        for at in (start + step * stride for start in range(laps) for step in range(count // laps)):
            yield ring[at % count], ring[(at + stride) % count]


def _sample(aim: Aim, op: Op, dtype: DType, variant: str) -> Layout:
    rank = max(op.samples.ranks) if op.samples else 1
    return layout_for(Draw(np.random.default_rng(0), dtype, variant, (4,)), op, (4,) * rank, aim)


def _takes_any_values(aim: Aim, op: Op) -> bool:
    """One that needs a matrix of its own making, as Cholesky's factorisation does, only produces."""
    dtype = next(iter(aim.dtypes_of(op)))
    layout = _sample(aim, op, dtype, next(iter(variants_of(op, dtype, aim))))
    return any(isinstance(operand, tuple) for operand in layout.operands)


@cache
def _routes(aim: Aim) -> dict[Op, dict[DType, list[tuple[DType, str]]]]:
    """For each op and dtype of its first result: the dtypes and variants of the calls that give it."""
    routes: dict[Op, dict[DType, list[tuple[DType, str]]]] = {op: {} for op in aim.ops}
    for op, of_op in routes.items():
        for dtype in aim.dtypes_of(op):
            for variant in variants_of(op, dtype, aim):
                with suppress(ValueError):
                    result = op.result(dtype, **_sample(aim, op, dtype, variant).attributes)
                    is_index = op.gives_indices and not op.several
                    of_op.setdefault(INT32 if is_index else of_output(result, 0), []).append((dtype, variant))
    return routes


def add_leg(growth: Growth, draft: Draft, leg: int) -> None:
    """Adds the pairs of the tour's leg of this number. After the last it starts again."""
    pairs = pairs_of(growth.aim)
    last: int | None = None
    for at in range(leg * _PAIRS_PER_PROGRAM, (leg + 1) * _PAIRS_PER_PROGRAM) if pairs else ():
        producer, consumer = pairs[at % len(pairs)]
        goes_on = last is not None and draft.producers[last] == producer.name
        results = (goes_on and _consumed(growth, draft, consumer, last)) or _anew(
            growth, draft, producer, consumer
        )
        last = results[0] if results else None


def _consumed(growth: Growth, draft: Draft, consumer: Op, value: int | None) -> list[int]:
    return next(filter(None, (growth.call(draft, consumer, value) for _ in range(_ATTEMPTS))), [])


def _taken_by(growth: Growth, draft: Draft, op: Op) -> Shape:
    """A shape that the op's first operand may have. Many producers keep theirs."""
    aim, rng = growth.aim, growth.rng
    dtype = chosen(rng, aim.dtypes_of(op))
    d = Draw(rng, dtype, chosen(rng, variants_of(op, dtype, aim)), draft.scale.lengths)
    return layout_for(d, op, drawn_shape(rng, draft, op), aim).shapes[0]


def _anew(growth: Growth, draft: Draft, producer: Op, consumer: Op) -> list[int]:
    """The producer on new operands, in a dtype and a shape that may suit the consumer."""
    aim, rng = growth.aim, growth.rng
    calls = [call for dtype in consumer.dtypes for call in _routes(aim)[producer].get(dtype, [])]
    for attempt in range(2 * _ATTEMPTS):
        dtype, variant = chosen(rng, {call: aim.dtypes[call[0]] for call in calls})
        shape = drawn_shape(rng, draft, producer) if attempt % 2 else _taken_by(growth, draft, consumer)
        undo = draft.checkpoint()
        produced = growth.call(draft, producer, None, dtype, shape, variant)
        if produced and (results := _consumed(growth, draft, consumer, produced[0])):
            return results
        undo()
    return []
