import io
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opgauge.dtypes import ALL, BY_NAME
from opgauge.errors import UsageError
from opgauge.numerics.rounding import canonical_bits
from opgauge.text import from_text, to_text

NAN, INF = float("nan"), float("inf")


def assert_same(got, want):
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert canonical_bits(parts_of(got)).tobytes() == canonical_bits(parts_of(want)).tobytes()


def parts_of(values):
    return np.stack([values.real, values.imag]) if values.dtype.kind == "c" else values


@pytest.mark.parametrize(
    ("text", "dtype", "want"),
    [
        ("[-4. -0.j  0.5+1.j]", "complex64", [complex(-4, -0.0), 0.5 + 1j]),
        ("[1 + 2j, 3 - 4j]", "complex64", [1 + 2j, 3 - 4j]),
        ("[1 -2j, 3]", "complex64", [1 - 2j, 3]),
        ("[nan+nanj  1. +infj]", "complex64", [complex(NAN, NAN), complex(1, INF)]),
        ("(-4-0j)", "complex128", complex(-4, -0.0)),
        ("complex(float('inf'), -0.0)", "complex128", complex(INF, -0.0)),
        ("np.complex64(1-2j)", "complex64", 1 - 2j),
        ("2i", "complex64", 2j),
        ("np.float32(1.5)", "float32", 1.5),
        ("-np.inf", "float16", -INF),
        ("-float('inf')", "float16", -INF),
        ("\N{MINUS SIGN}0x1.8p3", "float32", -12),
        ("[1 -2]", "float32", [1, -2]),
        ("[1,2,]", "int8", [1, 2]),
        ("0xff", "uint8", 255),
        ("[ True False]", "bool", [True, False]),
        ("np.True_", "bool", True),
        ("[[1. 2.]\r\n [3. 4.]]", "float32", [[1, 2], [3, 4]]),
        ("np.array([1., 2.], dtype='float32')", "float32", [1, 2]),
        ("Array(1.5, dtype=float32, weak_type=True)", "float32", 1.5),
        ("tensor([1., 2.], dtype=torch.float16)", "float16", [1, 2]),
        ("array([], shape=(0, 3), dtype=int32)", "int32", np.empty((0, 3))),
        ("tf.Tensor(\n[[1 2]], shape=(1, 2), dtype=int32)", "int32", [[1, 2]]),
        ("<tf.Tensor: shape=(), dtype=float32, numpy=-0.0>", "float32", -0.0),
        ("<tf.Tensor: shape=(2,), dtype=int8, numpy=\narray([1, 2], dtype=int8)>", "int8", [1, 2]),
        # By way of float64 this is a tie, which would round down to 1.
        ("1.00000005960464477539062500001", "float32", 1 + 2**-23),
    ],
)
def test_a_value_is_read_as_it_was_meant(text, dtype, want):
    assert_same(from_text(text, BY_NAME[dtype]), np.array(want, dtype))


@pytest.mark.parametrize(
    ("text", "dtype", "cause"),
    [
        ("1 2", "float32", "several values"),
        ("1,5", "float32", "several values"),
        ("(1, 2)", "complex64", "several values"),
        ("[1 -2j]", "complex64", "one value or two"),
        ("[1 000, 2]", "int32", "some only spaces"),
        ("[1,000]", "int32", "separator of thousands"),
        ("[1 - 2]", "float32", "write a number"),
        ("0x7fc00000", "float32", "for those bits, write nan"),
        ("1e-50", "float32", "would be 0"),
        ("1e-999", "float64", "would be 0"),
        ("1e999", "float64", "the largest is"),
        ("inf", "float8_e4m3fn", "no infinity"),
        ("1.5", "int32", "not a whole number"),
        ("2j", "float32", "is complex"),
        ("[1, 2, ..., 9]", "int32", "not printed"),
        ("[[1, 2], [3]]", "int32", "rows differ"),
        ("[1, 2", "int32", "write a number"),
        ("np.float32(0.1)", "float64", "says that it is float32"),
        ("tf.Tensor([1 2], shape=(3,), dtype=int32)", "int32", "its shape is"),
        ("__import__('os').getpid()", "int32", "write a number"),
        ("", "int32", "write a number"),
        pytest.param("[" * 5000 + "]" * 5000, "int32", "write a number", id="deep"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_cause(text, dtype, cause):
    with pytest.raises(UsageError, match=cause):
        from_text(text, BY_NAME[dtype])


@st.composite
def arrays(draw):
    dtype = draw(st.sampled_from(ALL))
    shape = draw(st.lists(st.integers(1, 4), max_size=3))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    if dtype.is_inexact and draw(st.booleans()):
        plain = rng.choice([0.0, -0.0, 1, -4, 0.5, 448, NAN, INF, -INF], (*shape, 1 + dtype.is_complex))
        return plain.astype(dtype.real.numpy).view(dtype.numpy).reshape(shape)
    data = rng.integers(0, 2 if dtype.kind == "bool" else 256, (*shape, dtype.numpy.itemsize), np.uint8)
    return data.view(dtype.numpy).reshape(shape)


def assert_read_back(values, printed):
    with np.printoptions(floatmode="unique", threshold=sys.maxsize), np.errstate(all="ignore"):
        texts = [repr(printed), str(printed)]
    for text in texts:
        assert_same(from_text(text, BY_NAME[values.dtype.name]), values)


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(arrays())
def test_what_numpy_prints_reads_back(values):
    assert_read_back(values, values)
    assert_read_back(values, values[()])
    assert_read_back(values, values.tolist())
    assert_same(from_text(to_text(values), BY_NAME[values.dtype.name]), values)


@pytest.mark.nightly
@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(arrays())
def test_what_jax_and_tensorflow_print_reads_back(values):
    import jax
    import tensorflow as tf

    with jax.enable_x64():
        assert_read_back(values, jax.device_put(values))
    assert_read_back(values, tf.convert_to_tensor(values))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e4m3fn", ">i4"])
def test_a_npy_file_is_read(tmp_path, dtype):
    values = np.arange(6).reshape(2, 3).T.astype(dtype)
    np.save(tmp_path / "x.npy", values)
    native = BY_NAME[values.dtype.name]
    assert_same(from_text(str(tmp_path / "x.npy"), native), values.astype(native.numpy))


def saved(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(np.ones(2)), "holds float64, not float32"),
        (saved(np.array([print])), "Object arrays"),
        (saved(np.ones(9, "f4"))[:-4], "as a .npy file"),
        (b"", "as a .npy file"),
    ],
    ids=["other dtype", "pickle", "cut short", "empty"],
)
def test_a_npy_file_that_does_not_fit_is_refused(tmp_path, content, cause):
    (tmp_path / "x.npy").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        from_text(str(tmp_path / "x.npy"), BY_NAME["float32"])
