"""The table's formulas against another library's functions, and its derivatives against differences."""

import mpmath
import numpy as np
import pytest
import scipy.special

from given import right_outputs, trial_of_arrays
from opgauge.dtypes import COMPLEX128, FLOAT64
from opgauge.numerics.rounding import as_dtype
from opgauge.oracle.rowwise import RowOracle
from opgauge.table.gradients import derivative_of
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS

POINTS = np.array([0.3125, 0.84375, 1.71875, -0.40625, 2.625, 4.375, -2.21875])
ELEMENTWISE = [op for op in OPS.values() if type(op) is Elementwise and FLOAT64 in op.dtypes]
CIRCULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
SPECIAL = ("erf", "erfc", "erfinv", "gamma", "digamma", "zeta")
ELEMENTARY = ("exp", "expm1", "log", "log1p", "log10", "sqrt", "power")
IN_MPMATH = {
    **{name: getattr(mpmath, name) for name in (*ELEMENTARY, *CIRCULAR, *SPECIAL)},
    **{f"arc{name}": getattr(mpmath, f"a{name}") for name in CIRCULAR},
    "erfcinv": lambda x: mpmath.erfinv(1 - x),
    "expit": mpmath.sigmoid,
    "gammainc": lambda a, x: mpmath.gammainc(a, 0, x, regularized=True),
    "gammaincc": lambda a, x: mpmath.gammainc(a, x, regularized=True),
    "i0": lambda x: mpmath.besseli(0, x),
    "i1": lambda x: mpmath.besseli(1, x),
    "ndtr": mpmath.ncdf,
    "polygamma": lambda n, x: mpmath.psi(int(n), x),
    "sinc": mpmath.sincpi,
}


def operands_of(op, dtype):
    columns = [np.roll(POINTS, at) + (0.625j * (at + 1) if dtype.is_complex else 0) for at in range(op.arity)]
    if op.name == "polygamma":
        columns[0] = np.arange(POINTS.size)
    dtypes = op.dtypes_of_operands(dtype)
    return [
        as_dtype(x if of.is_inexact else x.real.astype(int), of)
        for x, of in zip(columns, dtypes, strict=True)
    ]


def judged(reference):
    rows = np.isfinite(reference.high) & np.logical_not(reference.free)
    assert rows.any()
    return rows


@pytest.mark.parametrize("name", IN_MPMATH)
def test_mpmath_rounds_to_the_same_number(name):
    op = OPS[name]
    for dtype in {FLOAT64, COMPLEX128} & set(op.dtypes):
        operands = operands_of(op, dtype)
        reference = RowOracle(op, dtype, operands).answer()
        for row in np.flatnonzero(judged(reference)):
            with mpmath.workprec(160):
                right = IN_MPMATH[name](*(mpmath.mpmathify(operand[row].item()) for operand in operands))
                assert reference.high[row] == complex(right)


@pytest.mark.parametrize(
    "op",
    [op for op in ELEMENTWISE if hasattr(np, op.name) or hasattr(scipy.special, op.name)],
    ids=lambda op: op.name,
)
def test_a_formula_means_what_numpy_or_scipy_means(op):
    operands = operands_of(op, FLOAT64)
    reference = RowOracle(op, FLOAT64, operands).answer()
    with np.errstate(all="ignore"):
        theirs = getattr(np if hasattr(np, op.name) else scipy.special, op.name)(*operands)
    rows = judged(reference)
    np.testing.assert_allclose(reference.high[rows], np.atleast_2d(theirs)[0][rows], rtol=1e-12)


@pytest.mark.parametrize("op", [op for op in ELEMENTWISE if op.derivatives], ids=lambda op: op.name)
def test_a_derivative_is_the_limit_of_differences(op):
    step = 2.0**-24
    for dtype in {FLOAT64, COMPLEX128} & set(op.dtypes):
        operands = operands_of(op, dtype)
        for at in (at for at, slope in enumerate(op.derivatives) if slope):
            ends = [
                right_outputs(
                    trial_of_arrays(op, [*operands[:at], operands[at] + shift, *operands[at + 1 :]])
                )[0][0]
                for shift in (step, -step)
            ]
            tangent = np.ones(POINTS.size, dtype.numpy)
            reference = RowOracle(derivative_of(op, "forward", at), dtype, [*operands, tangent]).answer()
            rows = judged(reference)
            differences = (ends[0][rows] - ends[1][rows]) / (2 * step)
            np.testing.assert_allclose(reference.high[rows], differences, rtol=1e-6, atol=1e-7)


def test_zeta_left_of_zero_is_its_series():
    with mpmath.workprec(160):
        right = mpmath.fsum((k + mpmath.mpf(-9.59)) ** -5 for k in range(20)) + mpmath.zeta(
            5, 20 + mpmath.mpf(-9.59)
        )
    trial = trial_of_arrays(OPS["zeta"], [np.array([5.0]), np.array([-9.59])])
    assert right_outputs(trial)[0][0, 0] == float(right)
