"""Sound kernels for products, convolutions, spectra and factorisations, all in the working precision."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
from numpy.lib.stride_tricks import sliding_window_view

from opgauge.cases.forms import forms_of
from opgauge.dtypes import COMPLEX64, FLOAT32
from opgauge.engines.base import Unsupported
from opgauge.engines.registry import EngineSpec
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS


def matmul_by(add):
    """`add` takes the sum so far and the two factors."""

    def matmul(x, y):
        if min(x.ndim, y.ndim) < 2:
            raise Unsupported("matrices only")
        total = np.zeros_like(x @ y)
        for at in reversed(range(x.shape[-1])):
            total = add(total, x[..., at : at + 1], y[..., at : at + 1, :])
        return total

    return matmul


def fused(total, x, y):
    return (total + x.astype(np.float64) * y).astype(np.float32)


def im2col(x, kernel, strides, padding, **others):
    if others or padding != "VALID":
        raise Unsupported("plain convolutions only")
    space = kernel.ndim - 2
    windows = sliding_window_view(x, kernel.shape[:space], range(1, 1 + space))
    windows = np.moveaxis(windows[:, *(slice(None, None, step) for step in strides)], 1 + space, -1)
    return windows.reshape(*windows.shape[: 1 + space], -1) @ kernel.reshape(-1, kernel.shape[-1])


def triangular_solve(a, b, lower, transpose, unit_diagonal):
    return scipy.linalg.solve_triangular(a, b, "C" if transpose else "N", lower, unit_diagonal)


KERNELS = [
    ("matmul", FLOAT32, matmul_by(lambda total, x, y: total + x * y)),
    ("matmul", FLOAT32, matmul_by(fused)),
    ("conv", FLOAT32, im2col),
    ("fft", COMPLEX64, lambda x, count: scipy.fft.fftn(x, axes=range(-count, 0))),
    ("ifft", COMPLEX64, lambda x, count: scipy.fft.ifftn(x, axes=range(-count, 0))),
    ("rfft", FLOAT32, lambda x, count: scipy.fft.rfftn(x, axes=range(-count, 0))),
    ("irfft", COMPLEX64, lambda x, lengths: scipy.fft.irfftn(x, lengths, range(-len(lengths), 0))),
    *(
        (name, dtype, kernel)
        for dtype in (FLOAT32, COMPLEX64)
        for name, kernel in {
            "cholesky": lambda a: scipy.linalg.cholesky(a, lower=True),
            "triangular_solve": triangular_solve,
            "solve": scipy.linalg.solve,
            "inv": scipy.linalg.inv,
            "qr": lambda a: scipy.linalg.qr(a, mode="economic"),
            "svd": lambda a: scipy.linalg.svd(a, full_matrices=False, lapack_driver="gesvd"),
            "eigh": lambda a: scipy.linalg.eigh(a, driver="ev"),
            "expm": scipy.linalg.expm,
        }.items()
    ),
]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.nightly) for seed in (1, 2, 3))])
@pytest.mark.parametrize(
    ("op", "dtype", "kernel"), KERNELS, ids=[f"{op}-{dtype}" for op, dtype, _ in KERNELS]
)
def test_it_gets_no_finding(op, dtype, kernel, seed):
    """Presubmit leaves out the large sizes."""
    left_out = ("invalid", "empty") if seed else ("invalid", "empty", "sizes", "layers")
    forms = [form for form in forms_of(OPS[op], dtype, frozenset()) if not form.startswith(left_out)]
    cases = run_forms(EngineSpec("numpy").start(), replace(OPS[op], kernel=kernel), dtype, forms, seed)
    assert [(case.id, case.findings) for case in cases if case.findings] == []
    assert sum(case.values for case in cases) > 0
