"""The answer for each output of any program."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import gmpy2
import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.numerics import exact
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import ulp_at, wrap_to
from opgauge.oracle.answer import Answer, rounded_wide, usable_scale
from opgauge.oracle.bounded import Bounded
from opgauge.oracle.carrying import Carrier, as_taken, is_exact_on_whole_numbers
from opgauge.program import Program
from opgauge.table.record import Op
from opgauge.table.rows import record_of
from opgauge.table.structured import Factorisation, HigherOrder, Structured

# A program of several ops may be this many times its bound off, since a compiler may reassociate its steps.
REASSOCIATION_SLACK = 4.0
# Up to this many elements in all, multiple precision gives one op's float64 results.
_MOST_DECIDED = 2000
# A bound is stated as this many ULPs, or fewer, of some magnitude.
_NOMINAL_ULPS = 16


class Residual(NamedTuple):
    """An identity that a factorisation's results must meet."""

    name: str
    got: Array
    answer: Answer


def answers(
    program: Program, operands: Sequence[Array], meanings: Mapping[str, str] | None = None
) -> list[Answer]:
    """Takes all operands of one execution, the constants too."""
    carrier, op = Carrier(meanings), record_of(program)
    if isinstance(op, Structured) and len(program.nodes) == 1:
        results = _of_one_op(carrier.record(program.nodes[0]), program, operands)
        return [results[output - len(operands)] for output in program.outputs]
    outputs = carrier.run(program, list(map(Bounded.exactly, operands)))
    return [answer_of(output, slack_of(program)) for output in outputs]


def slack_of(program: Program) -> float:
    steps = sum(not isinstance(node.op, HigherOrder) for node in program.all_nodes())
    return REASSOCIATION_SLACK if steps > 1 else 1


def answer_of(bounded: Bounded, slack: float = 1.0) -> Answer:
    value, dtype, unknown = bounded.value, bounded.dtype, bounded.unknown
    if not dtype.is_inexact:
        return Answer(dtype, value, undecided=unknown)
    with np.errstate(all="ignore"):
        radius = np.where(unknown, 0, slack * bounded.radius)
        scale = np.minimum(radius / (_NOMINAL_ULPS * dtype.eps), dtype.max)
        size = np.where(np.isfinite(value), np.abs(value), 0)
        budget = np.where(radius > 0, np.maximum(radius / ulp_at(np.maximum(size, scale), dtype), 1), 0)
    return Answer(
        dtype, value, 0.0, budget, scale, undecided=unknown, free_sign=True, finer_zeros=dtype.is_complex
    )


def _of_one_op(op: Op, program: Program, operands: Sequence[Array]) -> list[Answer]:
    assert isinstance(op, Structured)
    node, dtype = program.nodes[0], op.dtype_for(program.operands)
    arrays, _ = as_taken(op, dtype, list(map(Bounded.exactly, operands)))
    m, results = FastMath(dtype), []
    with np.errstate(all="ignore"):
        dues = op.due(m, arrays, node.attributes)
        decided = _in_multiple_precision(op, dtype, arrays, node.attributes)
        for at, (due, of) in enumerate(zip(dues, node.types, strict=True)):
            if not of.dtype.is_inexact:
                results.append(Answer(of.dtype, wrap_to(due.value, of.dtype), free=due.free))
                continue
            high, low = np.asarray(due.value, np.complex128 if of.dtype.is_complex else np.float64), 0.0
            budget = due.ulps
            if decided:
                high, low = exact.split(np.atleast_1d(decided[at]), of.dtype)  # type: ignore[assignment]
                high, low = high.reshape(of.shape), np.reshape(low, of.shape)  # type: ignore[assignment]
            elif of.dtype.real.bits == 64 and not op.native:
                budget = 2 * budget  # The oracle's own arithmetic may be as far off as the engine's.
            if np.all(budget <= 0.5) and not op.tolerance:
                high = rounded_wide(high, low, of.dtype)
            budget = np.where(is_exact_on_whole_numbers(op, due, arrays, of.dtype), 0, budget)
            scale, unbounded = usable_scale(np.abs(due.scale), high)
            is_complex = dtype.is_complex or of.dtype.is_complex
            answer = Answer(
                of.dtype,
                high,
                low,
                budget,
                scale,
                free=due.free | unbounded,
                free_sign=op.free_sign is not None,
                complex_infinity=is_complex and any(np.isinf(x).any() for x in arrays) and ~np.isfinite(high),
                finer_zeros=is_complex and not op.native,
            )
            results.append(answer.within(op.tolerance))
    return results


def _in_multiple_precision(
    op: Structured, dtype: DType, arrays: Sequence[Array], attributes: Mapping[str, object]
) -> list[Array] | None:
    if op.native or op.float64_only or not dtype.is_inexact or dtype.real.bits < 64:
        return None
    if sum(x.size for x in arrays) > _MOST_DECIDED or not all(
        x.size and np.isfinite(x).all() for x in arrays
    ):
        return None
    with gmpy2.context(precision=exact.WORKING_PRECISION):
        operands = [exact.to_exact(x) if x.dtype.kind in "fc" else x for x in arrays]
        return [np.asarray(each, object) for each in op.values(exact.ExactMath(dtype), operands, attributes)]


def is_judged_by_identities(program: Program) -> bool:
    """Whether it is a call of a factorisation with all its outputs."""
    return isinstance(record_of(program), Factorisation) and len(program.outputs) == len(
        program.nodes[0].types
    )


def residuals(program: Program, operands: Sequence[Array], outputs: Sequence[Array]) -> list[Residual]:
    """What an engine's results make of a factorisation's identities."""
    op = record_of(program)
    assert isinstance(op, Factorisation)
    dtype = op.dtype_for(program.operands)
    results, arrays = ([dtype_of(x).widen(x) for x in each] for each in (outputs, operands))
    ulps = op.budget.ulps(dtype, max(arrays[0].shape[-2:]))
    found = []
    with np.errstate(all="ignore"):
        for name, identity in op.identities(results, *arrays, **program.nodes[0].attributes).items():
            wide = np.complex128 if dtype.is_complex else np.float64
            got, want = (np.array(each, wide) for each in np.broadcast_arrays(identity.got, identity.want))
            scale = 0.0 if identity.scale is None else np.broadcast_to(identity.scale, want.shape)
            # A scale that comes from a result that is no number must not excuse it.
            scale = np.where(np.isfinite(scale), scale, 0)
            budget = 0.0 if identity.scale is None else ulps
            found.append(Residual(name, got, Answer(dtype, want, 0.0, budget, scale, free_sign=True)))
    return found
