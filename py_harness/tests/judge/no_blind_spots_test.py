"""For every op and dtype, the last value within the budget passes and the next one fails."""

import math
from fractions import Fraction

import numpy as np
import pytest

from given import result_for, right_outputs, trial_of_arrays
from opgauge.cases.forms import forms_of
from opgauge.numerics.rounding import as_dtype
from opgauge.oracle.results import decided_answers
from opgauge.table.record import Conversion, Elementwise, Lanewise
from opgauge.table.registry import OPS
from opgauge.table.structured import Factorisation

REALS = np.array([0.625, 0.875, 1.25, 2.0, 0.75, 3.0, 1.5])


def ordinary_trial(op, dtype):
    def operand(of, turn=0):
        values = np.roll(REALS, turn) + (0.25j if of.is_complex else 0)
        return as_dtype(values if of.is_inexact else (values * 2).astype(int), of)

    if not isinstance(op, Elementwise | Lanewise):
        return next(iter(forms_of(op, dtype, frozenset()).values()))()[0]
    if isinstance(op, Elementwise):
        operands = [operand(of, at) for at, of in enumerate(op.dtypes_of_operands(dtype))]
        return trial_of_arrays(op, operands, {"dtype": dtype} if isinstance(op, Conversion) else {})
    return trial_of_arrays(
        op, [operand(dtype)[None, :5]], next(iter(op.last_axis_forms.values()), [{"axis": -1}])[0]
    )


def ulp(magnitude, dtype):
    return Fraction(2) ** (math.frexp(max(magnitude, dtype.tiny))[1] - dtype.precision)


def last_right_and_first_wrong(answer):
    """Takes the answer for one element."""
    result, right = answer.dtype, answer.rounded()
    if not result.is_inexact:
        return right, ~right
    high, low, scale, budget = (
        np.ravel(each)[0] for each in (answer.high, answer.low, answer.scale, answer.budget)
    )
    allowed = Fraction(float(budget)) if budget > 0.5 else 0
    exact = Fraction(high.real) + Fraction(float(low.real)) * ulp(abs(high.real), result)
    unit = ulp(max(np.abs(answer.high)[0], scale), result)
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


@pytest.mark.parametrize(
    "op", [op for op in OPS.values() if not isinstance(op, Factorisation)], ids=lambda op: op.name
)
def test_the_budget_is_the_boundary(op):
    for dtype in op.dtypes:
        trial = ordinary_trial(op, dtype)
        answer, rights = decided_answers(trial.program, trial.operands)[0], right_outputs(trial)
        judged = np.abs(answer.high) < (answer.dtype.max / 4 if answer.dtype.is_inexact else np.inf)
        judged &= np.logical_not(answer.free | answer.undecided)
        element = int(judged.argmax())
        assert judged[element]
        statuses = []
        for value in last_right_and_first_wrong(answer.at(np.array([element]))):
            got = rights[0].copy()
            got.flat[element] = value[0]
            statuses.append(result_for(trial, [got, *rights[1:]]).status)
        assert statuses == ["pass", "fail"], dtype
