"""The ops as TensorFlow spells them."""

from typing import Any

import tensorflow as tf

from opgauge.cases.call import Call
from opgauge.engines.base import Unsupported
from opgauge.engines.spelling import Function
from opgauge.table.activations import LEAKY_SLOPE

# What TensorFlow documents where that is not NumPy's meaning.
MEANINGS = {
    "angle": "pi below zero, else 0",
    "astype": "the real part alone",
    "bitwise_count": "ones in two's complement",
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
    "var": "reduce_variance",
}


def _pad(x: Any, fill: Any = None, *, pad_width: Any) -> Any:
    return tf.pad(x, pad_width) if fill is None else tf.pad(x, pad_width, constant_values=fill)


_FUNCTIONS: dict[str, Function] = {
    **{name: getattr(tf.math, name) for name in _SAME_IN_MATH.split()},
    **{name: getattr(tf.math, theirs) for name, theirs in _RENAMED_IN_MATH.items()},
    **{name: getattr(tf.nn, name) for name in ("relu", "relu6", "elu", "selu", "silu", "gelu", "softmax")},
    **{
        name: getattr(tf.bitwise, name)
        for name in ("bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift")
    },
    **{
        name: getattr(tf, name)
        for name in (
            "complex",
            "matmul",
            "ones_like",
            "reshape",
            "sort",
            "squeeze",
            "unstack",
            "where",
            "zeros_like",
        )
    },
    "argsort": lambda x, axis: tf.argsort(x, axis=axis, stable=True),
    "astype": lambda x, dtype: tf.cast(x, dtype.name),
    "bitwise_count": lambda x: tf.raw_ops.PopulationCount(x=x),
    # The bounds of tf.clip_by_value must broadcast to the shape of x.
    "clip": lambda x, low, high: tf.clip_by_value(_stretched(x, low, high), low, high),
    "concatenate": lambda *arrays, axis: tf.concat(arrays, axis),
    "flip": lambda x, axis: tf.reverse(x, [axis]),
    "fmod": tf.truncatemod,
    "leaky_relu": lambda x: tf.nn.leaky_relu(x, LEAKY_SLOPE),
    "pad": _pad,
    "stack": lambda *arrays, axis: tf.stack(arrays, axis),
    "take": lambda x, indices, axis: tf.gather(x, indices, axis=axis),
    "top_k": lambda x, k, output: tf.math.top_k(x, k)[output == "indices"],
    "transpose": lambda x, axes: tf.transpose(x, axes),
    "truncate_divide": tf.truncatediv,
}


def _stretched(x: Any, *others: Any) -> Any:
    shape = x.shape
    for other in others:
        shape = tf.broadcast_static_shape(shape, other.shape)
    return x if shape == x.shape else tf.broadcast_to(x, shape)


def spelling(name: str) -> Function:
    if name not in _FUNCTIONS:
        raise Unsupported(f"TensorFlow has no function {name}")
    return _FUNCTIONS[name]


def traceable(call: Call, function: Function) -> Function:
    """The call as a TensorFlow function of its run-time operands."""

    def apply(*arguments: Any) -> Any:
        operands = call.bind(arguments, tf.constant)
        if call.gradient is None:
            return function(*operands)
        *inputs, seed = operands
        varied = inputs[call.gradient.operand]
        if call.gradient.mode == "forward":
            with tf.autodiff.ForwardAccumulator(varied, seed) as accumulator:
                result = function(*inputs)
            return accumulator.jvp(result, unconnected_gradients="zero")
        with tf.GradientTape() as tape:
            tape.watch(varied)
            result = function(*inputs)
        gradient = tape.gradient(result, varied, seed, unconnected_gradients="zero")
        # TensorFlow's complex gradient is the conjugate of the derivative.
        return tf.math.conj(gradient) if varied.dtype.is_complex else gradient

    return apply
