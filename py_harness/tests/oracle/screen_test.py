"""The float64 reference agrees with the multiple-precision one on every family."""

import itertools

import numpy as np
import pytest

from opgauge.cases.pool import Pool
from opgauge.dtypes import COMPLEX64, FLOAT32, INEXACT
from opgauge.judge.grading import ZERO_SIGN
from opgauge.judge.verdicts import Rules, verdicts
from opgauge.numerics.fast import FastMath
from opgauge.oracle.bounded import Bounded
from opgauge.oracle.carrying import Carrier
from opgauge.oracle.programs import REASSOCIATION_SLACK, answer_of
from opgauge.oracle.rowwise import RowOracle
from opgauge.program import Parameter
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS

PAIRS = [
    pytest.param(
        op, dtype, id=f"{op.name}-{dtype}", marks=() if dtype in (FLOAT32, COMPLEX64) else pytest.mark.nightly
    )
    for op in OPS.values()
    for dtype in op.dtypes
    if isinstance(op, Elementwise) and not op.native and dtype in INEXACT and dtype.real.bits < 64
]


@pytest.mark.parametrize(("op", "dtype"), PAIRS)
def test_the_exact_result_is_as_good_as_correctly_rounded_by_the_screen(op, dtype):
    pool = Pool(op, dtype, seed=0)
    screen, exact = (RowOracle(op, dtype, pool.operands) for _ in range(2))
    rows = np.arange(pool.size)
    exact.decide(rows)
    error, verdict = verdicts(screen.answer(), exact.answer().rounded(), Rules())
    differs = (verdict >= ZERO_SIGN) | ((verdict == 0) & (error > (0.72 if dtype.is_complex else 0.51)))
    assert [(pool.families[row], *(each[row] for each in pool.operands)) for row in rows[differs][:4]] == []


STEPS = [
    pytest.param(
        op, dtype, id=f"{op.name}-{dtype}", marks=() if op.is_coarse_in_float64 else pytest.mark.nightly
    )
    for op in OPS.values()
    for dtype in op.dtypes
    if isinstance(op, Elementwise) and not (op.native or op.body or op.several) and dtype in INEXACT
    if dtype.real.bits == 64
]


@pytest.mark.parametrize(("op", "dtype"), STEPS)
def test_a_program_s_step_in_float64_admits_the_exact_result(op, dtype):
    columns = Pool(op, dtype, seed=0).operands
    is_moderate = np.logical_and.reduce([(x == 0) | ((abs(x) > 1e-10) & (abs(x) < 1e6)) for x in columns])
    operands = [x[is_moderate][:4096] for x in columns]
    program = op.program(list(map(Parameter.like, operands)), {})
    (carried,) = Carrier().run(program, list(map(Bounded.exactly, operands)))
    exact = RowOracle(op, dtype, operands).answer().rounded()
    _, verdict = verdicts(answer_of(carried, REASSOCIATION_SLACK), exact, Rules())
    assert [x[verdict > ZERO_SIGN][:4].tolist() for x in operands] == [[]] * len(operands)
    assert carried.unknown.mean() < 0.9


@pytest.mark.parametrize("name", ["cosh", "exp", "exp2", "expm1", "log", "log2", "log10", "sinh"])
def test_skipping_a_flat_range_changes_no_value(name):
    values = [-np.inf, -1e30, -800.0, -1.0, -0.0, 0.0, 1.0, 800.0, 1e30, np.inf, np.nan]
    with np.errstate(all="ignore"):
        for x in map(np.array, itertools.product(values, repeat=3)):
            assert repr(getattr(FastMath(FLOAT32), name)(x)) == repr(getattr(np, name)(x))
