"""How JAX spells the ops on whole arrays."""

from typing import Any

import jax
import jax.extend
import jax.numpy as jnp
import jax.scipy.linalg
from jax import lax

from opgauge.engines.spelling import Spelling

# The table's modes of indexing, by JAX's names. Indices that are promised to be in range may be negative.
_MODES = {"in_range": None, "negative": None, "clip": "clip", "drop": "drop"}


def _pad(x: Any, fill: Any = 0, *, pad_width: Any, mode: str = "constant", interior: Any = None) -> Any:
    if interior is not None:
        return lax.pad(x, fill, [(*ends, gap) for ends, gap in zip(pad_width, interior, strict=True)])
    return jnp.pad(x, pad_width, mode, **({"constant_values": fill} if mode == "constant" else {}))


def _take(x: Any, at: Any, axis: int, mode: str = "in_range") -> Any:
    if mode in ("in_range", "negative"):
        return jnp.take(x, at, axis)
    return jnp.take(x, at, axis, mode=mode, fill_value=0 if mode == "fill" else None)


def _gather(x: Any, starts: Any, window: Any = (), mode: str = "in_range") -> Any:
    if not window:
        return x.at[tuple(starts.T)].get(mode=_MODES[mode])
    numbers = lax.GatherDimensionNumbers(tuple(range(1, 1 + x.ndim)), (), tuple(range(len(window))))
    return lax.gather(x, starts, numbers, (*window, *x.shape[len(window) :]), mode="clip")


def _dot_general(
    x: Any, y: Any, contracting: Any, batch: Any, precision: str = "highest", dtype: Any = None
) -> Any:
    return lax.dot_general(x, y, (contracting, batch), None if precision == "default" else precision, dtype)


def _conv(
    x: Any,
    kernel: Any,
    strides: Any,
    padding: Any,
    layout: Any = None,
    kernel_dilation: Any = None,
    input_dilation: Any = None,
    feature_groups: int = 1,
    batch_groups: int = 1,
) -> Any:
    space = "DHW"[-len(strides) :]
    own, kernels = layout or (f"N{space}C", f"{space}IO")
    return lax.conv_general_dilated(
        x,
        kernel,
        strides,
        padding,
        input_dilation,
        kernel_dilation,
        (own, kernels, own),
        feature_groups,
        batch_groups,
        "highest",
    )


def _depthwise_conv(x: Any, kernel: Any, **attributes: Any) -> Any:
    return _conv(x, kernel.reshape(*kernel.shape[:-2], 1, -1), feature_groups=x.shape[-1], **attributes)


def _conv_transpose(x: Any, kernel: Any, strides: Any, padding: str) -> Any:
    space = "DHW"[-len(strides) :]
    numbers = f"N{space}C", f"{space}IO", f"N{space}C"
    return lax.conv_transpose(
        x, kernel, strides, padding, dimension_numbers=numbers, transpose_kernel=True, precision="highest"
    )


def _windows(
    x: Any,
    start: Any,
    combine: Any,
    window: Any,
    strides: Any,
    padding: Any,
    window_dilation: Any = None,
    base_dilation: Any = None,
) -> Any:
    outer = (x.ndim - len(window)) // 2

    def whole(values: Any, fill: Any = 1) -> Any:
        return (
            values
            if values is None or isinstance(values, str)
            else (*[fill] * outer, *values, *[fill] * outer)
        )

    arguments = (
        whole(window),
        whole(strides),
        whole(padding, (0, 0)),
        whole(base_dilation),
        whole(window_dilation),
    )
    return lax.reduce_window(x, x.dtype.type(start), combine, *arguments)


def _max_pool(x: Any, **attributes: Any) -> Any:
    lowest = jnp.iinfo(x.dtype).min if jnp.issubdtype(x.dtype, jnp.integer) else -jnp.inf
    return _windows(x, lowest, lax.max, **attributes)


def _avg_pool(x: Any, **attributes: Any) -> Any:
    counts = _windows(jnp.ones((1, *x.shape[1:-1], 1), x.dtype), 0, lax.add, **attributes)
    return _windows(x, 0, lax.add, **attributes) / counts


def _batch_norm(x: Any, weight: Any, offset: Any, epsilon: float) -> Any:
    return jax.nn.standardize(x, tuple(range(x.ndim - 1)), epsilon=epsilon) * weight + offset


def _batch_norm_inference(x: Any, weight: Any, offset: Any, mean: Any, variance: Any, epsilon: float) -> Any:
    return jax.nn.standardize(x, mean=mean, variance=variance, epsilon=epsilon) * weight + offset


def _attention(query: Any, key: Any, value: Any, mask: Any = None, *, causal: bool) -> Any:
    with jax.default_matmul_precision("highest"):
        return jax.nn.dot_product_attention(query, key, value, mask=mask, is_causal=causal)


def _resize(x: Any, size: Any, method: str) -> Any:
    return jax.image.resize(x, (x.shape[0], *size, x.shape[-1]), method, antialias=False)


def _triangular_solve(a: Any, b: Any, lower: bool, transpose: bool, unit_diagonal: bool) -> Any:
    return jax.scipy.linalg.solve_triangular(a, b, "C" if transpose else "N", lower, unit_diagonal)


def _expm(a: Any) -> Any:
    with jax.default_matmul_precision("highest"):
        return jax.scipy.linalg.expm(a)


def _while_loop(carry: Any, other: Any, start: Any, stop: Any, step: Any, body: Any) -> Any:
    def trip(state: Any) -> Any:
        return body(state[0], other, state[1])[0], state[1] + step

    return lax.while_loop(lambda state: state[1] < stop, trip, (carry, start))[0]


def _scan(xs: Any, carry: Any, body: Any, reverse: bool) -> Any:
    return lax.scan(lambda so_far, x: tuple(body(so_far, x) * 2), carry, xs, reverse=reverse)[1]


def _scatter(
    method: str, x: Any, starts: Any, updates: Any, mode: str = "in_range", unique: bool = False
) -> Any:
    return getattr(x.at[tuple(starts.T)], method)(updates, mode=_MODES[mode], unique_indices=unique)


TABLE: dict[str, Spelling] = {
    **{
        name: f"jnp.linalg.{name}"
        for name in ("cholesky", "det", "eigh", "eigvalsh", "inv", "qr", "slogdet", "solve")
    },
    "attention": _attention,
    "avg_pool": _avg_pool,
    "batch_norm": _batch_norm,
    "batch_norm_inference": _batch_norm_inference,
    "bitcast": lambda x, dtype: lax.bitcast_convert_type(x, dtype),
    "composite": lambda x, y, body: lax.composite(body, "opgauge.body")(x, y)[0],
    "concatenate": lambda *arrays, axis: jnp.concatenate(arrays, axis),
    "cond": lambda x, y, which, if_true, if_false: lax.cond(which, if_true, if_false, x, y)[0],
    "conv": _conv,
    "conv_transpose": _conv_transpose,
    "cross_entropy": lambda x, labels: (
        -jnp.take_along_axis(jax.nn.log_softmax(x), labels[..., None], -1)[..., 0]
    ),
    "depthwise_conv": _depthwise_conv,
    "dot_general": _dot_general,
    "dynamic_slice": lambda x, starts, sizes, mode=None: lax.dynamic_slice(x, list(starts), sizes),
    "dynamic_update_slice": lambda x, update, starts, mode=None: lax.dynamic_update_slice(
        x, update, list(starts)
    ),
    "einsum": lambda x, y, subscripts: jnp.einsum(subscripts, x, y, precision="highest"),
    "expm": _expm,
    "fft": lambda x, count: jnp.fft.fftn(x, axes=range(-count, 0)),
    "gather": _gather,
    "ifft": lambda x, count: jnp.fft.ifftn(x, axes=range(-count, 0)),
    "iota": lambda x, axis: lax.broadcasted_iota(x.dtype, x.shape, axis),
    "irfft": lambda x, lengths: jnp.fft.irfftn(x, lengths, range(-len(lengths), 0)),
    "layer_norm": lambda x, weight, offset, epsilon: jax.nn.standardize(x, epsilon=epsilon) * weight + offset,
    "lu": lambda a: lax.linalg.lu(a)[::2],
    "matmul": lambda x, y: jnp.matmul(x, y, precision="highest"),
    "max_pool": _max_pool,
    "one_hot": lambda at, count, axis: jax.nn.one_hot(at, count, dtype=jnp.float32, axis=axis),
    "optimization_barrier": "lax.optimization_barrier",
    "pad": _pad,
    "reduce_precision": "lax.reduce_precision",
    "reduce_window": lambda x, **attributes: _windows(x, 0, lax.add, **attributes),
    "resize": _resize,
    "rfft": lambda x, count: jnp.fft.rfftn(x, axes=range(-count, 0)),
    "rms_norm": lambda x, weight, epsilon: (
        x * lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + epsilon) * weight
    ),
    "scan": _scan,
    "scatter": lambda *operands, **attributes: _scatter("set", *operands, **attributes),
    "scatter_add": lambda *operands, **attributes: _scatter("add", *operands, **attributes),
    "scatter_max": lambda *operands, **attributes: _scatter("max", *operands, **attributes),
    "scatter_min": lambda *operands, **attributes: _scatter("min", *operands, **attributes),
    "scatter_mul": lambda *operands, **attributes: _scatter("multiply", *operands, **attributes),
    "segment_max": lambda x, ids, count: jax.ops.segment_max(x, ids, count),
    "segment_sum": lambda x, ids, count: jax.ops.segment_sum(x, ids, count),
    "slice": lambda x, start, limit, strides: lax.slice(x, start, limit, strides),
    "stack": lambda *arrays, axis: jnp.stack(arrays, axis),
    "svd": lambda a: jnp.linalg.svd(a, full_matrices=False),
    "switch": lambda x, y, which, first, second, last: lax.switch(which, [first, second, last], x, y)[0],
    "take": _take,
    "take_along_axis": lambda x, at, axis, mode="in_range": jnp.take_along_axis(x, at, axis, _MODES[mode]),
    "threefry_bits": lambda counters, key: jax.extend.random.threefry_2x32(key, counters),
    "triangular_solve": _triangular_solve,
    "while_loop": _while_loop,
}
