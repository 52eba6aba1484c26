"""Holds each op's budgets and judged share to a table that a reviewer sees change.

After a change that is meant, rewrite the table: python py_harness/tests/judge/pinned_budgets_test.py
"""

from pathlib import Path

import numpy as np
import pytest

from opgauge.cases.drawn import usual_dtype
from opgauge.cases.forms import forms_of
from opgauge.dtypes import BY_NAME
from opgauge.oracle.results import decided_answers
from opgauge.table.registry import OPS

TABLE = Path(__file__).with_name("pinned_budgets.txt")
DTYPES = [BY_NAME[name] for name in ("float16", "bfloat16", "float32", "float64", "complex64")]
HEADER = """\
# ULPs for one term; "+" adds an allowance for more. Then, over the op's first form in its usual dtype, the
# percentage of results that are judged, and that are measured against a magnitude over twice their own.
"""


def line(*cells):
    return f"{cells[0]:<22}" + "".join(f"{cell:>10}" for cell in cells[1:])


def row_of(op):
    budgets = [
        f"{op.budget.ulps(dtype):g}{'+' * op.budget.accumulates}" if dtype in op.dtypes else "-"
        for dtype in DTYPES
    ]
    judged, scaled = [], []
    for trial in next(iter(forms_of(op, usual_dtype(op), frozenset()).values()))():
        for answer in decided_answers(trial.program, trial.operands):
            is_judged = np.broadcast_to(np.logical_not(answer.free | answer.undecided), answer.high.shape)
            judged.append(is_judged.ravel())
            with np.errstate(all="ignore"):
                is_scaled = answer.dtype.is_inexact and answer.scale / 2 > np.abs(answer.high)
            scaled.append((is_judged & is_scaled).ravel())
    return line(op.name, *budgets, *(f"{100 * np.concatenate(each).mean():.1f}" for each in (judged, scaled)))


@pytest.mark.parametrize("name", OPS)
def test_the_op_s_row_is_as_pinned(name):
    (pinned,) = (row for row in map(str.split, TABLE.read_text().splitlines()) if row[0] == name)
    row = row_of(OPS[name]).split()
    assert row[:-2] == pinned[:-2]
    # NumPy's last bits depend on the CPU, and move a few elements across the line.
    assert list(map(float, row[-2:])) == pytest.approx(list(map(float, pinned[-2:])), abs=0.25)


if __name__ == "__main__":
    rows = [line("# op", *map(str, DTYPES), "judged", "scaled"), *map(row_of, OPS.values())]
    TABLE.write_text(HEADER + "\n".join(rows) + "\n")
