"""The usual op test: a few random and special values, NumPy at the same precision, JAX's tolerances."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from opgauge.cases.call import Call
from opgauge.cases.forms import forms_of
from opgauge.dtypes import ALL, Array, DType, dtype_of
from opgauge.engines.base import Engine
from opgauge.engines.module import ModuleEngine
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Parameter
from opgauge.table.record import Conversion, Elementwise, Lanewise, Mode, Op
from opgauge.table.transforms import differentiated
from opgauge.testing.exact_engine import ExactEngine

# From jax._src.public_test_util. Each is both relative and absolute.
_TOLERANCE = {"bfloat16": 1e-2, "float16": 1e-3, "float32": 1e-6, "float64": 1e-15}
_GRADIENT_TOLERANCE = {"float32": 2e-3, "float64": 1e-5}
_SHAPES = ((), (4,), (3, 4))
# JAX's random generators mix these in, and its tests of special values add the dtype's extremes.
_SPECIALS = (0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan)


def baseline_catches(faulty: Engine, op: Op, dtype: DType) -> bool:
    """Whether some test fails with the fault and passes without it."""
    exact, numpy = ExactEngine(), ModuleEngine(np)
    for call, operands in _tests(op, dtype, np.random.default_rng(0)):
        feeds = [[operand[None] for operand in operands]]
        got, right = (engine.run([call], feeds, 1)[0][0] for engine in (faulty, exact))
        try:
            want = right if call.nodes[-1].op.is_transform else numpy.run([call], feeds, 1)[0][0]
        except Exception:  # NumPy has no such function, so a test would bring a reference of its own.
            want = right
        if _is_close(right, want, call) and not _is_close(got, want, call):
            return True
    return False


def _is_close(got: Array, want: Array, call: Call) -> bool:
    dtype = dtype_of(got)
    if not dtype.is_inexact:
        return bool(np.array_equal(got, want))
    tolerance = (_GRADIENT_TOLERANCE if call.nodes[-1].op.is_transform else _TOLERANCE).get(
        dtype.real.name, 0.1
    )
    return bool(np.allclose(dtype.widen(got), dtype.widen(want), tolerance, tolerance, equal_nan=True))


def _tests(op: Op, dtype: DType, rng: np.random.Generator) -> Iterator[tuple[Call, list[Array]]]:
    def test(
        shapes: Any, mode: Mode | None = None, special: bool = False, **attributes: Any
    ) -> tuple[Call, list[Array]]:
        dtypes = op.dtypes_of_operands(dtype) if isinstance(op, Elementwise) else []
        dtypes += [dtype] * (len(shapes) - len(dtypes))
        operands = [_normal(rng, shape, each) for shape, each in zip(shapes, dtypes, strict=True)]
        operands = [_with_specials(rng, each) for each in operands] if special else operands
        parameters = list(map(Parameter.like, operands))
        program = op.program(parameters[:-1] if mode else parameters, attributes)
        return differentiated(program, mode, 0) if mode else program, operands

    if isinstance(op, Conversion):
        yield from (test([(3, 4)], dtype=target) for target in ALL if target.is_inexact)
    elif isinstance(op, Elementwise):
        yield from (test([shape] * op.arity) for shape in _SHAPES)
        yield test([(3, 1), (1, 4), (3, 4)][: op.arity])
        yield test([(16, 16)] * op.arity, special=True)
        if op.derivatives and dtype.real.bits > 16 and op.result(dtype) == dtype and dtype.is_inexact:
            yield from (test([(3, 4)] * (op.arity + 1), mode) for mode in op.modes)
    elif isinstance(op, Lanewise):
        yield from (
            test([(3, 4)], special=special, axis=axis) for axis in (0, 1) for special in (False, True)
        )
    else:
        # Valid attributes and indices are hard to come by, so these ops get a small call of the suite's.
        trial = next(iter(forms_of(op, dtype, frozenset()).values()))()[0]
        yield trial.program, [feed[0, ...] for feed in trial.feeds]


def _with_specials(rng: np.random.Generator, values: Array) -> Array:
    dtype = dtype_of(values)
    if not dtype.is_inexact:
        return values
    specials = as_dtype(rng.choice([*_SPECIALS, dtype.max, -dtype.max, dtype.tiny], values.shape), dtype)
    return np.where(rng.random(values.shape) < 0.5, specials, values)


def _normal(rng: np.random.Generator, shape: tuple[int, ...], dtype: DType) -> Array:
    values = 3 * rng.standard_normal(shape) + (3j * rng.standard_normal(shape) if dtype.is_complex else 0)
    return np.asarray(as_dtype(values if dtype.is_inexact else np.asarray(values).astype(int), dtype))
