"""Judges kernels of your own, each with one call."""

import pytest
from examples.kernels import pallas_gelu, rms_norm, rms_norm_reference

from opgauge.testing.kernels import assert_kernel_is_right


def test_gelu_is_within_its_tolerance():
    assert_kernel_is_right(pallas_gelu, "gelu", shapes=[(8, 128)], domain=(-10, 10), rtol=1e-3, atol=1e-3)


def test_gelu_is_only_an_approximation():
    with pytest.raises(AssertionError, match="own_pallas_gelu"):
        assert_kernel_is_right(pallas_gelu, "gelu", shapes=[(8, 128)], domain=(-10, 10), atol=1e-4)


def test_rms_norm():
    assert_kernel_is_right(
        rms_norm, rms_norm_reference, dtypes=["float32", "bfloat16"], shapes=[[(4, 512), (512,)]]
    )
