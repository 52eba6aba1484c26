"""The forms of an elementwise op."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from opgauge.cases.case import Forms, Trial, parameters_for
from opgauge.cases.drawn import usual_dtype
from opgauge.cases.families.draws import generator, random_signs
from opgauge.cases.families.values import core_of
from opgauge.cases.pool import Pool
from opgauge.dtypes import Array, DType, dtype_of
from opgauge.numerics.rounding import as_dtype
from opgauge.oracle.rowwise import oracle_of
from opgauge.program import Constant, Feature, Parameter
from opgauge.table.gradients import GRADIENT_DTYPES, derivative_of
from opgauge.table.record import Elementwise, Mode
from opgauge.table.rows import Rows
from opgauge.table.transforms import differentiated

ORDINALS = ("first", "second", "third")
EXECUTIONS = 128
# A vector's length is this much past a multiple of 64, so every vector width leaves the longest tail.
_TAIL = 63
_SHORTEST_BODY = 192
_CONSTANT_LENGTH = 255
# A loop with no tail compiles faster. The same rows meet the tail with their constant as a run-time scalar.
_WHOLE_VECTORS = 1024
_SIX_AXES = (2, 3, 2, 2, 3, 5)
_SOME_LENGTHS = (2, 8, 17, 32773)
_EVERY_LENGTH = (*range(1, 68), 127, 128, 129, 1000, 1025, 4099, 65539)


def elementwise_forms(op: Elementwise, dtype: DType, features: frozenset[Feature], seed: int) -> Forms:
    pool = cache(partial(Pool, op, dtype, seed))
    builders: dict[str, Callable[[Pool], Sequence[Trial]]] = {
        "array": _array,
        "scalar": _scalar,
        "empty": _empty,
    }
    if op.arity == 1:
        builders["constant"] = _all_constant
    else:
        builders |= {"broadcast": _broadcast, "invalid_shapes": _invalid_shapes}
        # The steps of a chain meet scalars and constants under their own names.
        for position in range(0 if op.body else op.arity):
            builders[f"scalar_{ORDINALS[position]}"] = partial(_one_scalar, position)
            builders[f"constant_{ORDINALS[position]}"] = partial(_one_constant, position)
    if dtype == usual_dtype(op):
        builders["lengths"] = partial(_lengths, _SOME_LENGTHS)
        builders |= {"rank_6": _rank_6} if op.arity > 1 else {}
    if "any_shape" in features:
        builders["lengths"] = partial(_lengths, _EVERY_LENGTH)
    if any(op.is_left_open(dtype, position, core_of(dtype)[0]).any() for position in op.left_open):
        builders["left_open"] = _left_open
    if "gradients" in features and op.derivatives and dtype in GRADIENT_DTYPES:
        shared: dict[tuple[int, Mode | None], Rows] = {}
        builders |= {mode: partial(_gradient, mode, shared) for mode in op.modes}
    return {name: partial(lambda build: build(pool()), build) for name, build in builders.items()}


def trial_of_rows(rows: Rows, chosen: Array) -> Trial:
    """Feeds every operand in the shape of `chosen`, whose first axis counts executions."""
    feeds = [operand[chosen] for operand in rows.operands]
    return Trial(rows.op.program(parameters_for(feeds), rows.attributes), feeds, rows, chosen)


def body_and_tail(size: int, edges: Array, executions: int = EXECUTIONS) -> Array:
    """Rows for long vectors: all of them in the body, and the edges from the last element backwards."""
    body = max(_SHORTEST_BODY, -(-size // (64 * executions)) * 64)
    bodies = np.resize(np.arange(size), (executions, body))
    return np.hstack([bodies, np.resize(edges, (_TAIL, executions)).T[:, ::-1]])


def _trial_of_feeds(pool: Pool, feeds: Sequence[Array], rows: Array) -> Trial:
    return Trial(pool.op.program(parameters_for(feeds)), feeds, pool.rows, rows)


def _array(pool: Pool) -> list[Trial]:
    return [trial_of_rows(pool.rows, body_and_tail(pool.size, pool.edges_first("tail")))]


def _scalar(pool: Pool) -> list[Trial]:
    return [trial_of_rows(pool.rows, np.resize(pool.edges_first("scalar"), EXECUTIONS))]


def _empty(pool: Pool) -> list[Trial]:
    rows = np.zeros((1, 0, 3), int)
    feeds = [pool.operands[0][rows], *(operand[np.zeros((1, 3), int)] for operand in pool.operands[1:])]
    return [_trial_of_feeds(pool, feeds, rows)]


def _lengths(lengths: Sequence[int], pool: Pool) -> list[Trial]:
    typical = np.flatnonzero(pool.families == "typical")
    rng = generator(pool.seed, "lengths")
    return [trial_of_rows(pool.rows, rng.choice(typical, (1, length))) for length in lengths]


def _all_constant(pool: Pool) -> list[Trial]:
    rows = pool.edges_first("constant")[:_CONSTANT_LENGTH]
    return [Trial(pool.op.program([Constant(pool.operands[0][rows])]), [], pool.rows, rows[None])]


def _broadcast(pool: Pool) -> list[Trial]:
    """Each operand varies along an axis of its own, and has no axes before that one."""
    feeds = []
    for position, operand in enumerate(pool.operands):
        along = pool.grid[(0,) * position + (slice(None),) + (slice(1),) * (pool.op.arity - position - 1)]
        feeds.append(operand[along[None]])
    return [_trial_of_feeds(pool, feeds, pool.grid[None])]


def _rank_6(pool: Pool) -> list[Trial]:
    """The operands take turns at the axes, so no two neighbouring axes can be merged."""
    arity, rng = pool.op.arity, generator(pool.seed, "rank 6")
    shapes = [
        [size if axis % arity == at else 1 for axis, size in enumerate(_SIX_AXES)] for at in range(arity)
    ]
    picks = [rng.integers(0, count, shape) for count, shape in zip(pool.grid.shape, shapes, strict=True)]
    rows = pool.grid[tuple(picks)]
    feeds = [
        operand[rows[tuple(map(slice, shape))][None]]
        for operand, shape in zip(pool.operands, shapes, strict=True)
    ]
    return [_trial_of_feeds(pool, feeds, rows[None])]


def _invalid_shapes(pool: Pool) -> list[Trial]:
    feeds = [operand[np.zeros((1, 2 + position), int)] for position, operand in enumerate(pool.operands)]
    valid = pool.op.program([Parameter((), dtype_of(feed)) for feed in feeds])
    program = replace(valid, steps=(*parameters_for(feeds), *valid.nodes))
    return [Trial(program, feeds, expects="error")]


def _one_scalar(position: int, pool: Pool) -> list[Trial]:
    rows = pool.blocks[position]
    feeds = [operand[rows[:, 0] if at == position else rows] for at, operand in enumerate(pool.operands)]
    return [_trial_of_feeds(pool, feeds, rows)]


def _one_constant(position: int, pool: Pool) -> list[Trial]:
    trials = []
    for block in pool.blocks[position]:
        rows = np.resize(block, _WHOLE_VECTORS)
        operands = tuple(
            Constant(operand[rows[0], ...]) if at == position else Parameter(rows.shape, dtype_of(operand))
            for at, operand in enumerate(pool.operands)
        )
        feeds = [operand[rows[None]] for at, operand in enumerate(pool.operands) if at != position]
        trials.append(Trial(pool.op.program(operands), feeds, pool.rows, rows[None]))
    return trials


def _left_open(pool: Pool) -> list[Trial]:
    """Inputs for which any value or a clean error will do, at run time and as a constant."""
    trials = []
    edges = core_of(pool.dtype)[0]
    for position in pool.op.left_open:
        unusual = edges[pool.op.is_left_open(pool.dtype, position, edges)]
        columns = np.meshgrid(*(unusual if at == position else edges for at in range(pool.op.arity)))
        feeds = [column.reshape(1, -1) for column in columns]
        operands: list[Parameter | Constant] = [Parameter(feeds[0].shape[1:], pool.dtype)] * len(feeds)
        trials.append(Trial(pool.op.program(operands), feeds, expects="no crash"))
        operands[position] = Constant(unusual[-1, ...])
        others = feeds[:position] + feeds[position + 1 :]
        trials.append(Trial(pool.op.program(operands), others, expects="no crash"))
    return trials


def _gradient(mode: Mode, shared: dict[tuple[int, Mode | None], Rows], pool: Pool) -> list[Trial]:
    op, dtype = pool.op, pool.dtype
    common = [dtype.widen(operand[: pool.common_size]) for operand in pool.operands]
    # A complex function may have a cut on either axis, and with it no derivative.
    smooth = [np.isfinite(x) & ((x.real != 0) & (x.imag != 0) if dtype.is_complex else True) for x in common]
    chosen = np.flatnonzero(np.logical_and.reduce(smooth))
    in_range = [common[at][chosen] >= limit.low for at, limit in op.gradient_limits.items()]
    signs = random_signs(generator(pool.seed, "seeds"), chosen.size)
    trials = []
    for position in (position for position, slope in enumerate(op.derivatives) if slope):
        # The modes agree unless the op changes the dtype.
        key = position, None if op.result(dtype) == dtype else mode
        if key not in shared:
            tangent = as_dtype(signs, op.result(dtype) if mode == "reverse" else dtype)
            operands = [*(operand[chosen] for operand in pool.operands), tangent]
            shared[key] = Rows(derivative_of(op, mode, position), dtype, operands, pool.families[chosen])
        # Where nothing is demanded, nothing is fed: engines hang on some of those inputs.
        demanded = np.flatnonzero(np.logical_and.reduce([~oracle_of(shared[key]).answer().free, *in_range]))
        padded = np.resize(demanded, (1, -(-demanded.size // 64) * 64))
        feeds = [operand[padded] for operand in shared[key].operands]
        program = differentiated(op.program(parameters_for(feeds[:-1])), mode, position)
        trials.append(Trial(program, feeds, shared[key], padded))
    return trials
