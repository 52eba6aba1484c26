import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opgauge.dtypes import ALL, FLOATS, INTEGERS
from opgauge.numerics.rounding import canonical_bits, round_wide, wrap_to
from opgauge.text import from_text, to_text

seeded = settings(derandomize=True, max_examples=80, deadline=None, database=None)


@pytest.mark.parametrize("dtype", FLOATS[:-1], ids=str)
@seeded
@given(data=st.data())
def test_rounding_is_to_nearest_with_ties_to_even(dtype, data):
    exponent = data.draw(
        st.integers(math.frexp(dtype.tiny)[1] - dtype.precision - 2, math.frexp(dtype.max)[1])
    )
    # Quarter steps of the format, and a hair to either side: exact, tied and nearly tied.
    quarters = data.draw(st.integers(-(2 ** (dtype.precision + 2)), 2 ** (dtype.precision + 2)))
    value = math.ldexp(
        quarters + data.draw(st.sampled_from([0, 2**-20, -(2**-20)])), exponent - dtype.precision - 2
    )
    step = Fraction(2) ** (math.frexp(max(abs(value), dtype.tiny))[1] - dtype.precision)
    nearest = float(round(Fraction(value) / step) * step)
    assert round_wide(np.array(value), dtype) == (nearest if abs(nearest) <= dtype.max else value * math.inf)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
@seeded
@given(whole=st.integers(-(2**130), 2**130))
def test_integers_wrap_around(dtype, whole):
    assert int(wrap_to(whole, dtype)) == (whole - dtype.min) % 2**dtype.bits + dtype.min


@pytest.mark.parametrize("dtype", ALL[1:], ids=str)
@seeded
@given(data=st.data())
def test_text_reads_back_bit_for_bit(dtype, data):
    size = dtype.numpy.itemsize
    value = np.frombuffer(data.draw(st.binary(min_size=size, max_size=size)), dtype.numpy)
    read = from_text(to_text(value), dtype)
    assert np.array_equal(*(canonical_bits(each.view(dtype.real.numpy)) for each in (read, value)))
