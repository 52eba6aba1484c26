"""For every op and dtype, the last value within the budget passes and the next one fails."""

import math
from fractions import Fraction

import numpy as np
import pytest

from opgauge.cases.case import Case
from opgauge.cases.families.draws import as_dtype
from opgauge.cases.forms import forms_of
from opgauge.cases.given import trial_of_arrays
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.table.record import Arraywise, Conversion, Elementwise
from opgauge.table.registry import OPS

REALS = np.array([0.625, 0.875, 1.25, 2.0, 0.75, 3.0, 1.5])


def ordinary_trial(op, dtype):
    def operand(of, turn=0):
        values = np.roll(REALS, turn) + (0.25j if of.is_complex else 0)
        return as_dtype(values if of.is_inexact else (values * 2).astype(int), of)

    if isinstance(op, Arraywise):
        return next(iter(forms_of(op, dtype, frozenset()).values()))()[0]
    if isinstance(op, Elementwise):
        operands = [operand(of, at) for at, of in enumerate(op.dtypes_of_operands(dtype))]
        return trial_of_arrays(op, operands, {"dtype": dtype} if isinstance(op, Conversion) else {})
    return trial_of_arrays(
        op, [operand(dtype)[None, :5]], next(iter(op.last_axis_forms.values()), {"axis": -1})
    )


def ulp(magnitude, dtype):
    return Fraction(2) ** (math.frexp(max(magnitude, dtype.tiny))[1] - dtype.precision)


def last_right_and_first_wrong(reference, position):
    result, high = reference.result, reference.high.flat[position]
    right = reference.rounded(np.array([position]))
    if not result.is_inexact:
        return right, ~right
    scale = 0 if reference.scale is None else reference.scale.flat[position]
    allowed = 0 if reference.correctly_rounded else Fraction(reference.budget)
    exact = Fraction(high.real) + Fraction(reference.low.flat[position].real) * ulp(abs(high.real), result)
    unit = ulp(max(np.abs(reference.high).flat[position], scale), result)
    limit = exact + allowed * unit
    # The other part's own rounding uses up a little of a complex budget.
    inner = limit - (unit if result.is_complex and allowed else 0)

    def last_below(bound):
        real = as_dtype([float(bound)], result.real)
        return (
            real
            if Fraction(float(real[0])) <= bound
            else np.nextafter(real, as_dtype([-result.max], result.real))
        )

    parts = last_below(inner), np.nextafter(last_below(limit), as_dtype([result.max], result.real))
    return [
        as_dtype(part.astype(float) + 1j * right.imag, result) if result.is_complex else part
        for part in parts
    ]


@pytest.mark.parametrize("op", OPS.values(), ids=OPS)
def test_the_budget_is_the_boundary(op):
    for dtype in op.dtypes:
        trial = ordinary_trial(op, dtype)
        reference, right = trial.sample.reference, trial.right_results()
        judged = np.abs(reference.result.widen(right)) < (
            reference.result.max / 4 if reference.result.is_inexact else np.inf
        )
        if reference.free is not None:
            judged &= ~reference.free.ravel()[trial.positions]
        element = int(judged.argmax())
        assert judged.flat[element]
        statuses = []
        for value in last_right_and_first_wrong(reference, trial.positions.flat[element]):
            got, tally = right.copy(), Tally(Case(op, dtype, "array"), Rules())
            got.flat[element] = value[0]
            tally.add(trial, got)
            statuses.append(tally.result().status)
        assert statuses == ["pass", "fail"], dtype
