"""Convolutions. `padding` is "SAME", "VALID", or how much comes before and after each spatial axis."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from opgauge.dtypes import BFLOAT16, COMPLEX64, INT32, WIDE_FLOATS, Array
from opgauge.numerics import structured
from opgauge.program import Shape
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.products import product

type Padding = str | tuple[tuple[int, int], ...]

# The axes of the input, which the result shares, and of the kernel. The braces are the spatial ones.
_LAYOUTS = {"channels_first": ("NC{}", "OI{}"), "batch_last": ("C{}N", "I{}O")}
_CHANNELS_LAST = "N{}C", "{}IO"
# A lone infinity would meet the zeros of the padding in one algorithm and not in another.
_FAMILIES = ("whole", "typical", "one_nan")
_VARIANTS = (
    *("same", "valid", "uneven_padding", "negative_padding", "kernel_dilation", "input_dilation"),
    *("feature_groups", "batch_groups", *_LAYOUTS, "constant"),
)


def explicit(padding: Padding, sizes: Shape, spans: Shape, strides: Shape) -> list[tuple[int, int]]:
    if not isinstance(padding, str):
        return list(padding)
    totals = [
        max((-(-size // stride) - 1) * stride + span - size, 0) * (padding == "SAME")
        for size, span, stride in zip(sizes, spans, strides, strict=True)
    ]
    return [(total // 2, total - total // 2) for total in totals]


def spans_of(window: Shape, dilation: Shape) -> Shape:
    return tuple((size - 1) * step + 1 for size, step in zip(window, dilation, strict=True))


def nonempty(result: Array) -> Array:
    if not result.size:
        raise ValueError("the window does not fit")
    return result


def _named(templates: tuple[str, str], spatial: int) -> tuple[str, str]:
    return templates[0].format("DHW"[-spatial:]), templates[1].format("DHW"[-spatial:])


def _conv(
    m: Any,
    x: Array,
    kernel: Array,
    *,
    strides: Shape,
    padding: Padding,
    layout: tuple[str, str] | None = None,
    kernel_dilation: Shape = (),
    input_dilation: Shape = (),
    feature_groups: int = 1,
    batch_groups: int = 1,
) -> Array:
    plain, ones = _named(_CHANNELS_LAST, len(strides)), (1,) * len(strides)
    layout = layout or plain
    x, kernel = (
        each.transpose(list(map(own.index, due)))
        for each, own, due in zip((x, kernel), layout, plain, strict=True)
    )
    if x.shape[-1] != kernel.shape[-2] * feature_groups:
        raise ValueError("the kernel has another number of input features")
    pads = explicit(padding, x.shape[1:-1], spans_of(kernel.shape[:-2], kernel_dilation or ones), strides)
    result = structured.convolution(
        x,
        kernel,
        strides,
        pads,
        input_dilation or ones,
        kernel_dilation or ones,
        feature_groups,
        batch_groups,
    )
    return nonempty(result).transpose(list(map(plain[0].index, layout[0])))


def _draw_conv(d: Draw, shape: Shape) -> Layout:
    (batch, *sizes, features), variant = shape, d.variant
    count = len(sizes)
    attributes: dict[str, Any] = {
        "strides": d.integers(1, 3, count),
        "padding": "SAME" if variant == "same" else "VALID",
    }
    window = tuple(d.integer(1, min(size, 3)) for size in sizes)
    outputs = d.integer(1, 4) if math.prod(sizes) > 81 else d.length()
    if variant in ("uneven_padding", "input_dilation"):
        attributes["padding"] = tuple(d.integers(0, 2, 2) for _ in sizes)
    if variant == "negative_padding":
        attributes["padding"] = tuple(d.one_of((-1, 1), (2, -1)) for _ in sizes)
    if variant == "kernel_dilation":
        attributes |= {"strides": (1,) * count, "padding": "SAME", variant: (2, *d.integers(1, 3, count - 1))}
    if variant == "input_dilation":
        attributes[variant] = (2, *d.integers(1, 3, count - 1))
    inputs = features
    if variant in ("feature_groups", "batch_groups"):
        grouped = features if variant == "feature_groups" else batch
        groups = attributes[variant] = next((each for each in (3, 2) if grouped % each == 0), 2)
        grouped, outputs = grouped * (1 if grouped % groups == 0 else groups), min(outputs, 3) * groups
        batch, features = (batch, grouped) if variant == "feature_groups" else (grouped, features)
        inputs = features // groups if variant == "feature_groups" else features
    shapes = [(batch, *sizes, features), (*window, inputs, outputs)]
    if variant in _LAYOUTS:
        attributes["layout"] = _named(_LAYOUTS[variant], count)
        orders = zip(shapes, _named(_CHANNELS_LAST, count), attributes["layout"], strict=True)
        shapes = [tuple(of[plain.index(letter)] for letter in own) for of, plain, own in orders]
    return Layout(
        shapes, attributes, constants=[1] * (variant == "constant"), terms=math.prod(window) * inputs
    )


def _depthwise(m: Any, x: Array, kernel: Array, **attributes: Any) -> Array:
    """The kernel's last two axes are the input's features, and how many results each of them gets."""
    if kernel.shape[-2] != x.shape[-1]:
        raise ValueError("the kernel has another number of input features")
    grouped = kernel.reshape(*kernel.shape[:-2], 1, -1)
    return _conv(m, x, grouped, feature_groups=x.shape[-1], **attributes)


def _draw_depthwise(d: Draw, shape: Shape) -> Layout:
    window = tuple(d.integer(1, min(size, 3)) for size in shape[1:-1])
    attributes: dict[str, Any] = {"strides": (d.integer(1, 2),) * 2, "padding": d.variant.upper()}
    if d.variant == "kernel_dilation":
        attributes = {"strides": (1, 1), "padding": "SAME", "kernel_dilation": (2, d.integer(1, 2))}
    return Layout([shape, (*window, shape[-1], d.integer(1, 2))], attributes, terms=math.prod(window))


def _transposed(m: Any, x: Array, kernel: Array, *, strides: Shape, padding: str) -> Array:
    """The gradient of a convolution by its input. The kernel is that convolution's: space, result, `x`."""
    window, sizes = kernel.shape[:-2], x.shape[1:-1]
    results = [
        n * s + max(k - s, 0) * (padding == "VALID") for n, s, k in zip(sizes, strides, window, strict=True)
    ]
    before = [
        k - 1 - low
        for k, (low, _) in zip(window, explicit(padding, tuple(results), window, strides), strict=True)
    ]
    pads = tuple(
        (low, result + k - 2 - (n - 1) * s - low)
        for low, result, k, n, s in zip(before, results, window, sizes, strides, strict=True)
    )
    flipped = np.flip(kernel, tuple(range(len(window)))).swapaxes(-1, -2)
    return _conv(m, x, flipped, strides=(1,) * len(window), padding=pads, input_dilation=strides)


def _draw_transposed(d: Draw, shape: Shape) -> Layout:
    count = len(shape) - 2
    window, most = d.integers(1, 3, count), 2 if max(shape) > 9 or count > 2 else 3
    attributes = {"strides": d.integers(1, most, count), "padding": d.variant.upper()}
    return Layout(
        [shape, (*window, d.integer(1, 3), shape[-1])], attributes, terms=math.prod(window) * shape[-1]
    )


def _layer(x: Shape, kernel: Shape, stride: int) -> Layout:
    attributes = {"strides": (stride, stride), "padding": "SAME"}
    return Layout([x, kernel], attributes, families=_FAMILIES[:2], terms=math.prod(kernel[:-1]))


_SAMPLES = Samples(
    _draw_conv,
    ranks=(3, 4, 5),
    variants=("same", "valid"),
    # One length is the width, and the other the features.
    sized=lambda rows, columns: (1, 3, rows, columns) if columns <= 513 else (1, rows, columns, 2),
    large_families=_FAMILIES,
    plain={"strides": 1, "kernel_dilation": 1, "input_dilation": 1},
)
# The stem of a ResNet, one of its blocks, and a projection.
_RESNET = [
    _layer((1, 224, 224, 3), (7, 7, 3, 16), 2),
    _layer((2, 14, 14, 256), (3, 3, 256, 128), 1),
    _layer((1, 56, 56, 64), (1, 1, 64, 128), 2),
]

# fmt: off
OPS = (
    product("conv", _conv, [INT32, *WIDE_FLOATS, COMPLEX64], families=_FAMILIES, differentiable=2,
            samples=replace(_SAMPLES, variants=_VARIANTS, layers=_RESNET, large_dtypes=[BFLOAT16],
                            without_gradient=["constant"])),
    product("depthwise_conv", _depthwise, WIDE_FLOATS, families=_FAMILIES,
            samples=replace(_SAMPLES, sampler=_draw_depthwise, ranks=[4],
                            variants=("same", "valid", "kernel_dilation"),
                            layers=[_layer((1, 56, 56, 32), (3, 3, 32, 1), 2)])),
    product("conv_transpose", _transposed, WIDE_FLOATS, families=_FAMILIES,
            samples=replace(_SAMPLES, sampler=_draw_transposed,
                            layers=[_layer((1, 16, 16, 128), (4, 4, 64, 128), 2)])),
)
# fmt: on
