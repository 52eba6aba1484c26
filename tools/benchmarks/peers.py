"""The work that opgauge's speed is compared with. `speed` runs each in a process of its own."""

import contextlib
import sys
import warnings
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from opgauge.dtypes import BY_NAME, Array, DType
from opgauge.engines.registry import EngineSpec
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Parameter
from opgauge.sweep.space import Column, Space
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS

_PLAIN_CHUNK = 2**20
_SHAPES = ((), (4,), (3, 4))


def plain_numpy_sweep() -> None:
    """The largest error of float32 `exp`, as one would write it in an afternoon."""
    import jax

    exp, largest = jax.jit(jax.numpy.exp), 0.0
    with np.errstate(all="ignore"):
        for start in range(0, 2**32, _PLAIN_CHUNK):
            x = (np.arange(_PLAIN_CHUNK, dtype=np.uint32) + np.uint32(start)).view(np.float32)
            want = np.exp(x.astype(np.float64))
            error = np.abs(np.asarray(exp(x)) - want) / np.spacing(want.astype(np.float32))
            largest = max(largest, np.fmax.reduce(error, initial=0))
    print(largest)


def _swept(name: str, dtype: str) -> Iterator[tuple[Elementwise, Sequence[Column]]]:
    """Runs the engine on each chunk of a sweep."""
    op = OPS[name]
    assert isinstance(op, Elementwise)
    space = Space(op, BY_NAME[dtype], None, 0)
    operands = tuple(Parameter((space.chunk_size,), each) for each in space.dtypes)
    compiled = EngineSpec("jax", threads=1).start().compile([op.program(operands)])
    for chunk in range(space.chunks):
        columns = space.columns(chunk)
        np.asarray(compiled([[column.values for column in columns]])[0])
        yield op, columns


def engine_and_reference(name: str, dtype: str) -> None:
    """A sweep with nothing judged."""
    math = FastMath(BY_NAME[dtype])
    with np.errstate(all="ignore"):
        for op, columns in _swept(name, dtype):
            op.formula(math, *(column.wide for column in columns))


def jax_way(*names: str) -> None:
    """Checks each op, dtype and shape as JAX's operator tests do. Prints the cases and the values."""
    import jax
    from jax._src.test_util import JaxTestCase

    jax.config.update("jax_enable_x64", True)
    warnings.simplefilter("ignore")
    test, rng = JaxTestCase(), np.random.default_rng(0)

    def draw(arity: int, dtype: DType, shape: tuple[int, ...]) -> list[Array]:
        values = np.abs(3 * rng.standard_normal((arity, *shape))) + 1
        return list(as_dtype(values if dtype.is_inexact else values.astype(int), dtype))

    cases = values = 0
    for name in names:
        ours, theirs = getattr(jax.numpy, name), getattr(np, name)
        for dtype in OPS[name].dtypes:
            for shape in _SHAPES:
                operands = partial(draw, OPS[name].arity, dtype, shape)
                # Only the time matters here, and a mismatch must not cut the work short.
                with contextlib.suppress(AssertionError):
                    test._CheckAgainstNumpy(theirs, ours, operands, check_dtypes=False)
                with contextlib.suppress(AssertionError):
                    test._CompileAndCheck(ours, operands)
                cases, values = cases + 1, values + int(np.prod(shape))
    print(cases, values)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
