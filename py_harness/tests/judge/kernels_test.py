"""A user's own kernel, through the Python call and through every command."""

import os
import threading

import numpy as np
import pytest

from command_line import opgauge
from opgauge.errors import UsageError
from opgauge.testing.kernels import Kernel, assert_kernel_is_right

KERNELS = """\
import numpy as np
from opgauge.testing.kernels import Kernel

def softplus(x):
    return np.log(1 + np.exp(x))

SOFTPLUS = Kernel(softplus, "softplus", domain=(-30, 30))
"""
RUN = "run --engine numpy --kernels mine.py --jobs 1"


def test_a_crash_is_a_finding_and_the_results_are_kept(tmp_path):
    with pytest.raises(AssertionError, match="SIGABRT"):
        assert_kernel_is_right(
            lambda x: os.abort(), "exp", engine="numpy", shapes=[(4,)], json=tmp_path / "r"
        )
    assert "own_lambda/float32/shape_4" in (tmp_path / "r").read_text()


def test_a_reference_function_sees_a_forgotten_weight():
    def reference(x, weight):
        return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + 1) * weight

    options = {"engine": "numpy", "shapes": [[(3, 64), (64,)]]}
    results = assert_kernel_is_right(reference, reference, **options)
    assert results.cases[0].values == 4 * 3 * 64
    with pytest.raises(AssertionError, match="is wrong"):
        assert_kernel_is_right(lambda x, weight: reference(x, 1), reference, **options)


@pytest.mark.parametrize(
    ("enough", "too_little"),
    [
        ({"rtol": 1.1e-3}, {"rtol": 0.9e-3}),
        ({"atol": 2.1e-3}, {"atol": 1.9e-3}),
        ({"ulps": 17000}, {"ulps": 8000}),
    ],
)
def test_each_kind_of_tolerance_is_the_boundary(enough, too_little):
    def check(tolerance):
        assert_kernel_is_right(
            lambda x: x * np.float32(1.001), "positive", engine="numpy", domain=(1, 2), **tolerance
        )

    check(enough)
    with pytest.raises(AssertionError, match="accuracy"):
        check(too_little)


@pytest.mark.parametrize(
    ("op", "options", "complaint"),
    [
        ("epx", {}, "nearest: exp"),
        ("exp", {"dtypes": ["int8"]}, "exp takes"),
        ("exp", {"domain": (3, 1)}, "lowest and its highest"),
        ("exp", {"shapes": (8, 128)}, "an entry for each call"),
        ("exp", {"ulps": 3, "rtol": 1e-3}, "not both"),
        ("exp", {"atol": float("nan")}, "atol must be a finite"),
        ("matmul", {}, "give their `shapes`"),
        ("matmul", {"shapes": [[(2, 3), (4, 5)]]}, "cannot take"),
    ],
)
def test_a_mistake_is_named(op, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        _ = Kernel(np.exp, op, **options).record


def test_a_function_that_cannot_travel_says_what_to_do():
    lock = threading.Lock()
    with pytest.raises(UsageError, match="inside the function"):
        assert_kernel_is_right(lambda x: lock and np.exp(x), "exp", engine="numpy")


def test_run_accept_repro_report_and_the_rerun_command(tmp_path):
    (tmp_path / "mine.py").write_text(KERNELS)
    summary = opgauge(RUN, "--json r.json", cwd=tmp_path, status=1)
    rerun = next(line for line in summary.splitlines() if "opgauge check" in line).removeprefix("    opgauge")
    assert "WRONG" in opgauge(rerun, cwd=tmp_path, status=1)
    opgauge("accept r.json --output known.toml", cwd=tmp_path)
    opgauge(RUN, "--expectations known.toml", cwd=tmp_path)
    opgauge("report r.json --html page.html", cwd=tmp_path)
    assert "own_softplus" in (tmp_path / "page.html").read_text()
    repro = "repro r.json own_softplus/float32/shape_1021 --output bug"
    assert "--kernels" in opgauge(repro, cwd=tmp_path, status=2)
    told = opgauge(repro, "--kernels mine.py", cwd=tmp_path)
    assert "operands of shape ()" in told and "repro.py shows the same fault" in told
