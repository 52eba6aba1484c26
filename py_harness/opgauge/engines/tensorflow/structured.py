"""How TensorFlow spells the ops on whole arrays. A variant that it lacks is a NotImplementedError."""

from typing import Any

import tensorflow as tf

from opgauge.engines.spelling import Spelling

_SPECTRA = {1: "", 2: "2d", 3: "3d"}


def _only(what: str, **others: Any) -> None:
    if others:
        raise NotImplementedError(f"TensorFlow's {what} has no such {' or '.join(others)}")


def _pad(x: Any, fill: Any = None, *, pad_width: Any, mode: str = "constant", **others: Any) -> Any:
    _only("padding", **others, **({"mode": mode} if mode in ("edge", "wrap") else {}))
    return tf.pad(x, pad_width, mode.upper(), **({} if fill is None else {"constant_values": fill}))


def _last(x: Any, axis: int) -> list[int]:
    return [*(other for other in range(len(x.shape)) if other != axis), axis]


def _take(x: Any, at: Any, axis: int, **others: Any) -> Any:
    _only("gather", **others)
    return tf.gather(x, at, axis=axis)


def _take_along_axis(x: Any, at: Any, axis: int, **others: Any) -> Any:
    _only("gather", **others)
    order = _last(x, axis)
    taken = tf.gather(
        tf.transpose(x, order), tf.transpose(at, order), batch_dims=len(order) - 1, axis=len(order) - 1
    )
    return tf.transpose(taken, [order.index(each) for each in range(len(order))])


def _gather(x: Any, starts: Any, **others: Any) -> Any:
    _only("gather", **others)
    return tf.gather_nd(x, starts)


def _dynamic_slice(x: Any, starts: Any, sizes: Any, **others: Any) -> Any:
    _only("slice", **others)
    return tf.slice(x, starts, tf.constant(sizes, starts.dtype if starts.dtype == tf.int64 else tf.int32))


def _scatter(function: Any, x: Any, starts: Any, updates: Any, **others: Any) -> Any:
    _only("scatter", **others)
    return function(x, starts, updates)


def _tril(x: Any, k: int) -> Any:
    rows, columns = x.shape[-2:]
    if k == 0:
        return tf.linalg.band_part(x, -1, 0)
    return tf.where(tf.range(rows)[:, None] + k >= tf.range(columns), x, tf.zeros((), x.dtype))


def _iota(x: Any, axis: int) -> Any:
    # A 16-bit float cannot hold a long axis's length.
    is_held = x.dtype.size > 2 or x.shape[axis] <= 256
    counting = tf.cast(tf.range(x.shape[axis], dtype=x.dtype if is_held else tf.int32), x.dtype)
    return tf.broadcast_to(tf.reshape(counting, [-1, *[1] * (len(x.shape) - 1 - axis)]), x.shape)


def _dot_general(
    x: Any, y: Any, contracting: Any, batch: Any, precision: str = "highest", dtype: Any = None
) -> Any:
    def arranged(operand: Any, side: int) -> tuple[Any, list[int]]:
        """As batch, free axes, contracted axes. Gives the free axes' lengths too."""
        free = [axis for axis in range(len(operand.shape)) if axis not in (*batch[side], *contracting[side])]
        groups = [[operand.shape[axis] for axis in axes] for axes in (batch[side], free, contracting[side])]
        moved = tf.transpose(operand, [*batch[side], *free, *contracting[side]])
        return tf.reshape(moved, [tf.TensorShape(group).num_elements() for group in groups]), groups[1]

    (left, rows), (right, columns) = arranged(x, 0), arranged(y, 1)
    product = tf.matmul(left, right, transpose_b=True, output_type=dtype and dtype.name)
    return tf.reshape(product, [*(x.shape[axis] for axis in batch[0]), *rows, *columns])


def _conv(
    x: Any,
    kernel: Any,
    strides: Any,
    padding: Any,
    layout: Any = None,
    kernel_dilation: Any = None,
    feature_groups: int = 1,
    **others: Any,
) -> Any:
    _only("convolution", **others, **({"layout": layout} if layout and layout[0][0] != "N" else {}))
    if layout:
        kernel = tf.transpose(kernel, [*range(2, len(kernel.shape)), 1, 0])
    if isinstance(padding, str):
        data_format = layout and layout[0]
        return tf.nn.convolution(x, kernel, strides, padding, data_format, kernel_dilation)
    if len(strides) != 2 or min(map(min, padding)) < 0:
        _only("convolution", padding=padding)
    return tf.nn.conv2d(x, kernel, strides, [(0, 0), *padding, (0, 0)])


def _depthwise_conv(x: Any, kernel: Any, strides: Any, padding: str, kernel_dilation: Any = None) -> Any:
    return tf.nn.depthwise_conv2d(x, kernel, [1, *strides, 1], padding, dilations=kernel_dilation)


def _conv_transpose(x: Any, kernel: Any, strides: Any, padding: str) -> Any:
    axes = zip(x.shape[1:-1], strides, kernel.shape[:-2], strict=True)
    sizes = [size * stride + max(span - stride, 0) * (padding == "VALID") for size, stride, span in axes]
    return tf.nn.conv_transpose(x, kernel, [x.shape[0], *sizes, kernel.shape[-2]], list(strides), padding)


def _max_pool(x: Any, window: Any, strides: Any, padding: Any, **others: Any) -> Any:
    _only(
        "pooling",
        **others,
        **({"padding": padding} if len(window) != 2 and not isinstance(padding, str) else {}),
    )
    pads = padding if isinstance(padding, str) else [[0, 0], *map(list, padding), [0, 0]]
    return tf.nn.max_pool(x, list(window), list(strides), pads)


def _layer_norm(x: Any, weight: Any, offset: Any, epsilon: float) -> Any:
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return tf.nn.batch_normalization(x, mean, variance, offset, weight, epsilon)


def _batch_norm(x: Any, weight: Any, offset: Any, epsilon: float) -> Any:
    weight, offset = (tf.cast(each, tf.float32) for each in (weight, offset))
    return tf.compat.v1.nn.fused_batch_norm(x, weight, offset, epsilon=epsilon)[0]


def _batch_norm_inference(x: Any, weight: Any, offset: Any, mean: Any, variance: Any, epsilon: float) -> Any:
    per_feature = (tf.cast(each, tf.float32) for each in (weight, offset, mean, variance))
    return tf.compat.v1.nn.fused_batch_norm(x, *per_feature, epsilon, is_training=False)[0]


def _triangular_solve(a: Any, b: Any, lower: bool, transpose: bool, unit_diagonal: bool) -> Any:
    _only("triangular_solve", **({"unit_diagonal": True} if unit_diagonal else {}))
    return tf.linalg.triangular_solve(a, b, lower, transpose)


def _svd(a: Any) -> Any:
    values, u, v = tf.linalg.svd(a)
    return u, values, tf.linalg.adjoint(v)


def _eigh(a: Any) -> Any:
    """TensorFlow gives the eigenvalues in the matrix's dtype."""
    values, vectors = tf.linalg.eigh(a)
    return tf.math.real(values), vectors


def _slogdet(a: Any) -> Any:
    sign, logarithm = tf.linalg.slogdet(a)
    return sign, tf.math.real(logarithm)


def _while_loop(carry: Any, other: Any, start: Any, stop: Any, step: Any, body: Any) -> Any:
    def trip(so_far: Any, count: Any) -> Any:
        return body(so_far, other, count)[0], count + step

    return tf.while_loop(lambda so_far, count: count < stop, trip, (carry, start))[0]


def _cond(x: Any, y: Any, which: Any, if_true: Any, if_false: Any) -> Any:
    return tf.cond(which, lambda: if_true(x, y)[0], lambda: if_false(x, y)[0])


def _switch(x: Any, y: Any, which: Any, first: Any, second: Any, last: Any) -> Any:
    return tf.switch_case(which, [lambda: first(x, y)[0], lambda: second(x, y)[0], lambda: last(x, y)[0]])


def _philox_bits(start: Any, key: Any, blocks: int) -> Any:
    key, counter = (tf.bitcast(tf.reshape(words, [-1, 2]), tf.uint64) for words in (key, start))
    return tf.raw_ops.StatelessRandomUniformFullIntV2(
        shape=[4 * blocks], key=key, counter=counter, alg=1, dtype=tf.uint32
    )


TABLE: dict[str, Spelling] = {
    **{name: f"tf.{name}" for name in ("broadcast_to", "matmul", "reshape", "roll", "squeeze", "unstack")},
    **{name: f"tf.linalg.{name}" for name in ("cholesky", "det", "expm", "inv", "lu", "qr", "solve")},
    "avg_pool": lambda x, window, strides, padding: tf.nn.avg_pool(x, list(window), list(strides), padding),
    "batch_norm": _batch_norm,
    "batch_norm_inference": _batch_norm_inference,
    "bitcast": lambda x, dtype: tf.bitcast(x, dtype.name),
    "concatenate": lambda *arrays, axis: tf.concat(arrays, axis),
    "cond": _cond,
    "conv": _conv,
    "conv_transpose": _conv_transpose,
    "cross_entropy": lambda x, labels: tf.nn.sparse_softmax_cross_entropy_with_logits(labels, x),
    "depthwise_conv": _depthwise_conv,
    "dot_general": _dot_general,
    "dynamic_slice": _dynamic_slice,
    "eigh": _eigh,
    "eigvalsh": lambda a: tf.math.real(tf.linalg.eigvalsh(a)),
    "einsum": lambda x, y, subscripts: tf.einsum(subscripts, x, y),
    "fake_quant": lambda x, low, high, bits: tf.quantization.fake_quant_with_min_max_args(x, low, high, bits),
    "fft": lambda x, count: getattr(tf.signal, f"fft{_SPECTRA[count]}")(x),
    "flip": lambda x, axis: tf.reverse(x, [axis]),
    "gather": _gather,
    "ifft": lambda x, count: getattr(tf.signal, f"ifft{_SPECTRA[count]}")(x),
    "iota": _iota,
    "irfft": lambda x, lengths: getattr(tf.signal, f"irfft{_SPECTRA[len(lengths)]}")(x, lengths),
    "layer_norm": _layer_norm,
    "max_pool": _max_pool,
    "one_hot": lambda at, count, axis: tf.one_hot(at, count, axis=axis),
    "pad": _pad,
    "philox_bits": _philox_bits,
    "resize": lambda x, size, method: tf.image.resize(x, size, "bilinear" if method == "linear" else method),
    "rfft": lambda x, count: getattr(tf.signal, f"rfft{_SPECTRA[count]}")(x),
    "scan": lambda xs, carry, body, reverse: tf.scan(lambda c, x: body(c, x)[0], xs, carry, reverse=reverse),
    "scatter": lambda *operands, **others: _scatter(tf.tensor_scatter_nd_update, *operands, **others),
    "scatter_add": lambda *operands, **others: _scatter(tf.tensor_scatter_nd_add, *operands, **others),
    "scatter_max": lambda *operands, **others: _scatter(tf.tensor_scatter_nd_max, *operands, **others),
    "scatter_min": lambda *operands, **others: _scatter(tf.tensor_scatter_nd_min, *operands, **others),
    "searchsorted": lambda keys, x, side: tf.searchsorted(keys, x, side),
    "segment_max": lambda x, ids, count: tf.math.unsorted_segment_max(x, ids, count),
    "segment_sum": lambda x, ids, count: tf.math.unsorted_segment_sum(x, ids, count),
    "slice": lambda x, start, limit, strides: tf.strided_slice(x, start, limit, strides),
    "slogdet": _slogdet,
    "stack": lambda *arrays, axis: tf.stack(arrays, axis),
    "svd": _svd,
    "switch": _switch,
    "take": _take,
    "take_along_axis": _take_along_axis,
    "tile": lambda x, reps: tf.tile(x, reps),
    "transpose": lambda x, axes: tf.transpose(x, axes),
    "triangular_solve": _triangular_solve,
    "tril": _tril,
    "while_loop": _while_loop,
}
