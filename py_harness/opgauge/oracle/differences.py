"""Derivatives of any program, from differences of its ops' formulas in multiple precision."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gmpy2
import numpy as np

from opgauge.dtypes import INT32, Array, DType
from opgauge.numerics.exact import ExactMath, to_exact
from opgauge.numerics.rounding import wrap_to
from opgauge.oracle.answer import exact_range, is_whole
from opgauge.oracle.bounded import Bounded
from opgauge.program import Node, Program
from opgauge.table.budgets import FUNCTION_OF_SUM, SUM, gradient_of
from opgauge.table.record import Mode, Op
from opgauge.table.structured import Derivative, HigherOrder

# A central difference is then off by 2**-96, and one taken of another still by far less than float64's ULP.
_PRECISION, _STEP = 192, 2.0**-48
# Slopes to the left and to the right that differ by this share show a kink.
_KINK = 2.0**-24
_NEGLIGIBLE = 2.0**-64
# In a program of several ops, each is nudged at random this many times. The engine may be off by this
# multiple of the most that the derivative then moves.
_NUDGED_RUNS, _SPREAD_MULTIPLE = 2, 32.0

_MOST_REMEMBERED = 64
_RECENT_SLOPES: dict[str, list[Array]] = {}

type _Body = Callable[..., list[Array]]


class _Evaluation:
    """Runs programs on arrays of MPFR numbers, and is the `m` of the ops that take a program."""

    def __init__(self, meanings: Mapping[str, str], nudges: int | None = None) -> None:
        self._meanings, self._nudges = meanings, nudges
        self._first_operands: dict[tuple[Node, int], Array] = {}

    def run(self, program: Program, operands: Sequence[Array]) -> list[Array]:
        numbers = {node: number for number, node in enumerate(program.nodes)}
        uses = Counter(operand for node in program.nodes for operand in node.operands)

        def apply(node: Node, values: list[Array]) -> list[Array]:
            op = node.op
            assert isinstance(op, Op)
            op = op.as_meant(self._meanings)
            if isinstance(op, HigherOrder):
                bodies = {name: self.function(body) for name, body in node.bodies.items()}
                results = op.formula(self, *values, **{**node.attributes, **bodies})
                return list(results) if op.several else [results]
            dtype = op.dtype_for([program.types[operand] for operand in node.operands])
            if self._nudges is not None and not op.native:
                values = [
                    self._with_other_slope(x, dtype, node, numbers[node], at) if uses[operand] > 1 else x
                    for at, (operand, x) in enumerate(zip(node.operands, values, strict=True), 1)
                ]
            results = op.values(ExactMath(dtype), values, node.attributes)
            pairs = zip(results, node.types, strict=True)
            return [self._typed(result, of.dtype, numbers[node], op) for result, of in pairs]

        return program.evaluate(operands, apply)

    def function(self, program: Program) -> _Body:
        return lambda *operands: self.run(program, operands)

    def _typed(self, result: Array, dtype: DType, number: int, op: Op) -> Array:
        if not dtype.is_inexact:
            return wrap_to(result, dtype)
        result = result if result.dtype == object else to_exact(result.astype(np.result_type(result, float)))
        if self._nudges is None or not (ulps := op.budget.ulps(dtype)):
            return result
        return self._nudged(result, ulps * dtype.eps, number)

    def _with_other_slope(self, x: Array, dtype: DType, node: Node, number: int, place: int) -> Array:
        """The slopes along the uses of one value are rounded before they are added, and may cancel."""
        if x.dtype != object:
            return x
        first = self._first_operands.setdefault((node, place), x)
        return np.asarray(
            first + self._nudged(np.asarray(x - first, object), dtype.eps, number, place), object
        )

    def _nudged(self, values: Array, share: float, *place: int) -> Array:
        assert self._nudges is not None
        signs = np.random.default_rng([self._nudges, *place]).uniform(-1, 1, values.shape)
        return np.asarray(values * to_exact(signs * share) + values, object)

    def derivative(self, mode: Mode, body: _Body, operands: Sequence[Array], operand: int) -> Array:
        return _contracted(mode, _slopes(body, operands[:-1], operand), operands[-1], operands[operand])

    @staticmethod
    def take(x: Array, index: int, axis: int = 0) -> Array:
        return np.moveaxis(x, axis, 0)[index, ...]

    stack = staticmethod(np.stack)

    @staticmethod
    def scalar(x: Array) -> Any:
        return x.item()

    @staticmethod
    def integer(value: int) -> Array:
        return np.array(value, INT32.numpy)


def _is_complex(values: Array) -> bool:
    return any(isinstance(each, gmpy2.mpc | complex) for each in values.flat)


def _slopes(body: _Body, operands: Sequence[Array], operand: int) -> list[Array]:
    """The output's slopes by each element: along the real axis and, if it is complex, the imaginary one."""
    x = operands[operand]

    def output(element: int, step: Any) -> Array:
        moved = x.copy()
        moved.flat[element] += step
        return np.asarray(body(*operands[:operand], moved, *operands[operand + 1 :])[0], object)

    def change(moved: Array) -> Any:
        # An infinity that stays, such as the maximum of nothing, has no slope.
        return np.where(moved == here, 0, moved - here)

    here, along = output(0, 0), []
    for direction in (1, 1j) if _is_complex(x) else (1,):
        right, left = (
            np.stack([change(output(element, step * direction)) / step for element in range(x.size)])
            for step in (_STEP, -_STEP)
        )
        smooth = np.asarray(abs(right - left) <= _KINK * (1 + abs(right)), bool)
        along.append(np.where(smooth, (right + left) / 2, gmpy2.nan()))
    return along


def _remembered_slopes(
    body: Program, operands: Sequence[Array], operand: int, meanings: Mapping[str, str]
) -> list[Array]:
    """Both modes need the same slopes."""
    outline = [(node.op.name, node.operands, _outline(node)) for node in body.all_nodes()]
    key = repr((outline, body.outputs, operand, meanings, [x.tolist() for x in operands]))
    if key not in _RECENT_SLOPES:
        if len(_RECENT_SLOPES) >= _MOST_REMEMBERED:
            del _RECENT_SLOPES[next(iter(_RECENT_SLOPES))]
        _RECENT_SLOPES[key] = _slopes(_Evaluation(meanings).function(body), operands, operand)
    return _RECENT_SLOPES[key]


def _outline(node: Node) -> object:
    return (
        [
            value.outputs if isinstance(value, Program) else (name, value)
            for name, value in node.attributes.items()
        ],
        node.types,
        id(node.op),
    )


def _parts(values: Array) -> tuple[Array, Array]:
    return np.frompyfunc(lambda z: z.real, 1, 1)(values), np.frompyfunc(lambda z: z.imag, 1, 1)(values)


def _contracted(mode: Mode, slopes: Sequence[Array], tangent: Array, varied: Array) -> Array:
    """A complex gradient follows JAX: for a holomorphic function, the derivative times the tangent."""
    flat = [each.reshape(varied.size, -1) for each in slopes]
    if mode == "forward":
        result = sum(np.dot(part, each) for part, each in zip(_parts(tangent.ravel()), flat, strict=False))
        return np.asarray(result, object).reshape(slopes[0].shape[1:])
    pulled = [_parts(np.dot(each, tangent.ravel()))[0] for each in flat]
    return np.asarray(pulled[0] - 1j * pulled[1] if pulled[1:] else pulled[0], object).reshape(varied.shape)


def derivative(
    mode: Mode,
    body: Program,
    operands: Sequence[Bounded],
    operand: int,
    dtype: DType,
    meanings: Mapping[str, str],
) -> Bounded:
    """The derivative times the last operand, with its bound. It is undecided at a kink."""
    exact = [to_exact(each.value) if each.dtype.is_inexact else each.value for each in operands]
    wide = np.complex128 if dtype.is_complex else np.float64
    ops = [
        node.op
        for node in body.all_nodes()
        if isinstance(node.op, Op) and not isinstance(node.op, HigherOrder)
    ]
    with gmpy2.context(precision=_PRECISION), np.errstate(all="ignore"):
        function = _Evaluation(meanings).function(body)
        slopes = _remembered_slopes(body, exact[:-1], operand, meanings)
        value = _contracted(mode, slopes, exact[-1], exact[operand]).astype(wide)
        output = np.abs(np.asarray(function(*exact[:-1])[0], object).astype(np.complex128))
        spread = np.zeros(value.shape)
        for nudges in range(_NUDGED_RUNS if len(ops) > 1 or body.op is not ops[0] else 0):
            nudged = _Evaluation(meanings, nudges)
            moved = nudged.derivative(mode, nudged.function(body), exact, operand).astype(wide)
            spread = np.maximum(spread, np.abs(moved - value))
        sizes = sum(np.abs(each.astype(np.complex128)) for each in slopes)
    value = np.where(np.abs(value) < _NEGLIGIBLE, 0, value)
    radius = _radius(mode, ops, np.asarray(sizes), output, operands, operand, dtype).reshape(value.shape)
    # Each further derivative is a short formula of the one before.
    radius = radius * 2 ** sum(isinstance(node.op, Derivative) for node in body.all_nodes())
    radius = radius + _SPREAD_MULTIPLE * np.maximum(spread, np.median(spread))
    is_decided = np.isfinite(value) & np.isfinite(radius) & ~np.isnan(output).any()
    if any(each.radius.any() for each in operands):
        is_decided &= False
    return Bounded(value, np.where(is_decided, radius, np.inf), dtype)


def _radius(
    mode: Mode,
    ops: Sequence[Op],
    sizes: Array,
    output: Array,
    operands: Sequence[Bounded],
    operand: int,
    dtype: DType,
) -> Array:
    """A sum's bound for one op that moves, adds or multiplies. Any other derivative is judged by norm."""
    sizes, tangent = sizes.reshape(len(sizes), -1), np.abs(operands[-1].value).ravel()
    sizes = sizes if mode == "reverse" else sizes.T
    magnitudes, terms = sizes @ tangent, (sizes > _NEGLIGIBLE).sum(-1)
    inputs = [each.value for each in operands if each.dtype.is_inexact]
    is_plain = all(op.native or op.whole for op in ops)
    is_exact = is_plain and len(ops) == 1 and not ops[0].gradient_divides
    is_exact = is_exact and all(is_whole(x).all() for x in [*inputs, sizes])
    # Terms of the size of the output over the operand may cancel on the way to a smaller derivative.
    natural = (
        output.max(initial=0, where=np.isfinite(output))
        * tangent.max(initial=0)
        / max(np.abs(operands[operand].value).max(), 1)
    )
    norm = max(np.nanmax(magnitudes, initial=0), natural)
    budget = gradient_of(SUM if is_plain else FUNCTION_OF_SUM)
    radius = budget.ulps_of_sums(dtype, terms) * dtype.eps * norm + 0 * magnitudes
    return np.where(is_exact & (magnitudes <= exact_range(dtype) / 4), 0.0, radius)
