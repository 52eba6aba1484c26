"""The ops as TensorFlow spells them."""

from typing import Any

import tensorflow as tf

from opgauge.engines.spelling import Spelling, Spellings
from opgauge.engines.tensorflow import structured
from opgauge.table.activations import LEAKY_SLOPE

# What TensorFlow documents where that is not NumPy's meaning.
MEANINGS = {
    "angle": "pi below zero, else 0",
    "astype": "the real part alone",
    "bitwise_count": "ones in two's complement",
    "eigh": "the lower triangle alone",
    "eigvalsh": "the lower triangle alone",
    "floor_divide": "floor of the rounded quotient",
}

_SAME_IN_MATH = """
    abs add angle argmax argmin ceil conj cos cosh cumprod cumsum digamma divide divide_no_nan equal erf erfc
    erfcinv erfinv exp expm1 floor greater greater_equal imag less less_equal log log1p logical_and
    logical_not logical_or logical_xor maximum minimum multiply multiply_no_nan ndtri negative nextafter
    not_equal polygamma real reciprocal rint round rsqrt sign sin sinh softplus softsign sqrt square
    squared_difference subtract tan tanh xdivy xlog1py xlogy zeta
"""
_RENAMED_IN_MATH = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **{name: f"bessel_{name}" for name in ("i0", "i0e", "i1", "i1e")},
    **{name: f"reduce_{name}" for name in ("sum", "prod", "mean", "max", "min", "all", "any", "logsumexp")},
    **{f"is{name}": f"is_{name}" for name in ("finite", "inf", "nan")},
    "expit": "sigmoid",
    "floor_divide": "floordiv",
    "gammainc": "igamma",
    "gammaincc": "igammac",
    "gammaln": "lgamma",
    "log_expit": "log_sigmoid",
    "power": "pow",
    "remainder": "floormod",
    "std": "reduce_std",
    "var": "reduce_variance",
    "cumlogsumexp": "cumulative_logsumexp",
}


def _clip(x: Any, low: Any, high: Any) -> Any:
    # The bounds must broadcast to the shape of x.
    shape = tf.broadcast_static_shape(x.shape, tf.broadcast_static_shape(low.shape, high.shape))
    return tf.clip_by_value(x if shape == x.shape else tf.broadcast_to(x, shape), low, high)


def _select_n(which: Any, *choices: Any) -> Any:
    result = choices[0]
    for number, choice in enumerate(choices[1:], 1):
        result = tf.where(tf.equal(which, number), choice, result)
    return result


def _conjugate(x: Any) -> Any:
    return tf.math.conj(x) if x.dtype.is_complex else x


def _shaped(gradient: Any, like: Any) -> Any:
    """In a graph a gradient may lose its static shape, which the next op's spelling reads."""
    dense = tf.convert_to_tensor(gradient)
    if not dense.shape.is_fully_defined():
        dense.set_shape(like.shape)
    return dense


def _reverse(*operands: Any, body: Any, operand: int) -> Any:
    # The same tensor may be another operand too.
    varied = tf.identity(operands[operand])
    with tf.GradientTape() as tape:
        tape.watch(varied)
        (result,) = body(*operands[:operand], varied, *operands[operand + 1 : -1])
    # TensorFlow's complex gradient is the conjugate of the derivative.
    gradient = tape.gradient(result, varied, _conjugate(operands[-1]), unconnected_gradients="zero")
    return _conjugate(_shaped(gradient, varied))


def _forward(*operands: Any, body: Any, operand: int) -> Any:
    varied = tf.identity(operands[operand])
    with tf.autodiff.ForwardAccumulator(varied, operands[-1]) as accumulator:
        (result,) = body(*operands[:operand], varied, *operands[operand + 1 : -1])
    return _shaped(accumulator.jvp(result, unconnected_gradients="zero"), result)


def _vmap(*operands: Any, body: Any, axes: Any) -> Any:
    mapped = {
        str(at): tf.transpose(x, [axis, *(other for other in range(len(x.shape)) if other != axis)])
        for at, (x, axis) in enumerate(zip(operands, axes, strict=True))
        if axis is not None
    }
    return tf.vectorized_map(
        lambda one: body(*(one.get(str(at), x) for at, x in enumerate(operands))), mapped
    )


_IN_NN = "relu relu6 elu selu silu gelu softmax log_softmax"
_IN_BITWISE = "bitwise_and bitwise_or bitwise_xor invert left_shift right_shift"
_AT_TOP = "complex ones_like sort where zeros_like"
_TABLE: dict[str, Spelling] = {
    **structured.TABLE,
    **{name: f"tf.math.{name}" for name in _SAME_IN_MATH.split()},
    **{name: f"tf.math.{theirs}" for name, theirs in _RENAMED_IN_MATH.items()},
    **{name: f"tf.nn.{name}" for name in _IN_NN.split()},
    **{name: f"tf.bitwise.{name}" for name in _IN_BITWISE.split()},
    **{name: f"tf.{name}" for name in _AT_TOP.split()},
    "argsort": lambda x, axis: tf.argsort(x, axis=axis, stable=True),
    "astype": lambda x, dtype: tf.cast(x, dtype.name),
    "bitwise_count": lambda x: tf.raw_ops.PopulationCount(x=x),
    "clip": _clip,
    "fmod": "tf.truncatemod",
    "forward": _forward,
    "leaky_relu": lambda x: tf.nn.leaky_relu(x, LEAKY_SLOPE),
    "norm": lambda x, axis: tf.math.real(tf.math.reduce_euclidean_norm(x, axis)),
    "reverse": _reverse,
    "select_n": _select_n,
    "top_k": "tf.math.top_k",
    "truncate_divide": "tf.truncatediv",
    "vmap": _vmap,
}
SPELLINGS = Spellings("TensorFlow", {"tf": tf}, _TABLE.get)
