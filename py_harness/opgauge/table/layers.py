"""The layers that frameworks offer as one call."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import BOOL, FLOAT32, WIDE_FLOATS, Array
from opgauge.program import Shape
from opgauge.table.budgets import FUNCTION_OF_SUM, OTHER
from opgauge.table.layout import Draw, Indices, Layout, Made, Samples
from opgauge.table.record import always
from opgauge.table.structured import Structured

_FAMILIES = ("unit", "typical", "offset", "one_nan")
_layer = partial(
    Structured,
    dtypes=WIDE_FLOATS,
    budget=FUNCTION_OF_SUM,
    structure="smooth",
    free_sign=always,
    families=_FAMILIES,
    differentiable=1,
)


def _mean(x: Array, axes: tuple[int, ...]) -> Any:
    return x.sum(axes, keepdims=True) / math.prod(x.shape[axis] for axis in axes)


def _weights(length: int) -> Made:
    return Made((length,), lambda rng, family: rng.uniform(0.5, 1.5, length) * rng.choice([-1, 1], length))


def _normalisation(
    name: str, axes: Callable[[Array], tuple[int, ...]], samples: Samples, **fields: Any
) -> Structured:
    def deviation(m: Any, x: Array, epsilon: float) -> tuple[Any, Any]:
        centred = x - _mean(x, axes(x))
        return centred, m.sqrt(_mean(centred * centred, axes(x)) + epsilon)

    def formula(m: Any, x: Array, weight: Array, offset: Array, *, epsilon: float) -> Any:
        if not weight.shape == offset.shape == x.shape[-1:]:
            raise ValueError("there must be a weight and an offset for each feature")
        centred, spread = deviation(m, x, epsilon)
        return centred / spread * weight + offset

    def scale(m: Any, result: Array, x: Array, weight: Array, offset: Array, *, epsilon: float) -> Any:
        """The mean's error over the spread moves each result, and moves the spread by as much again."""
        centred, spread = deviation(m, x, epsilon)
        condition = (m.abs(x) + _mean(m.abs(x), axes(x))) / spread
        return condition * (1 + m.abs(centred) / spread) * m.abs(weight) + m.abs(offset)

    def terms(x: Array, *others: Array, epsilon: float) -> int:
        return math.prod(x.shape[axis] for axis in axes(x))

    return _layer(name, formula, scale=scale, terms=terms, samples=samples, **fields)


def _with_weights(count: int, shape: Shape, epsilon: float = 2.0**-10, **fields: Any) -> Layout:
    return Layout([shape, *[_weights(shape[-1])] * count], {"epsilon": epsilon}, **fields)


def _normalising(weights: int, layer: Shape, **fields: Any) -> Samples:
    def sampler(d: Draw, shape: Shape) -> Layout:
        return _with_weights(weights, shape, d.one_of(2.0**-10, 2.0**-3))

    large = ("typical", "offset")
    return Samples(
        sampler, large_families=large, layers=[_with_weights(weights, layer, families=large)], **fields
    )


def _with_statistics(
    m: Any, x: Array, weight: Array, offset: Array, mean: Array, variance: Array, *, epsilon: float
) -> Any:
    if not weight.shape == offset.shape == mean.shape == variance.shape == x.shape[-1:]:
        raise ValueError("there must be a weight, an offset, a mean and a variance for each feature")
    return (x - mean) / m.sqrt(variance + epsilon) * weight + offset


def _statistics_scale(
    m: Any,
    result: Array,
    x: Array,
    weight: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float,
) -> Any:
    """Kernels fold the statistics into one factor and one term, which then cancel."""
    return (m.abs(x) + m.abs(mean)) / m.sqrt(variance + epsilon) * m.abs(weight) + m.abs(offset)


def _draw_statistics(d: Draw, shape: Shape) -> Layout:
    variance = Made(shape[-1:], lambda rng, family: rng.uniform(0.25, 4, shape[-1]))
    return Layout([shape, *[_weights(shape[-1])] * 3, variance], {"epsilon": d.one_of(2.0**-10, 2.0**-3)})


def _rms_norm(m: Any, x: Array, weight: Array, *, epsilon: float) -> Any:
    if weight.shape != x.shape[-1:]:
        raise ValueError("there must be a weight for each feature")
    return x / m.sqrt(_mean(x * x, (-1,)) + epsilon) * weight


def _attention_weights(m: Any, query: Array, key: Array, mask: Array | None, causal: bool) -> tuple[Any, Any]:
    """By batch, head, query and key: each weight, and whether the key may be seen."""
    logits = query.transpose(0, 2, 1, 3) @ key.transpose(0, 2, 3, 1) / m.sqrt(query.shape[-1])
    seen = np.ones(logits.shape, bool) & (True if mask is None else mask)
    seen = np.tril(seen) if causal else seen
    visible = np.where(seen, logits, -math.inf)
    peak = np.where(seen.any(-1, keepdims=True), visible.max(-1, keepdims=True), 0)
    weights = m.exp(visible - peak)
    total = weights.sum(-1, keepdims=True)
    return weights / np.where(seen.any(-1, keepdims=True), total, 1), seen


def _attention(
    m: Any, query: Array, key: Array, value: Array, mask: Array | None = None, *, causal: bool
) -> Any:
    """The operands are batch, position, head, feature."""
    if key.shape != value.shape or (query.shape[0], *query.shape[2:]) != (key.shape[0], *key.shape[2:]):
        raise ValueError("the query, the key and the value do not fit each other")
    weights, _ = _attention_weights(m, query, key, mask, causal)
    return (weights @ value.transpose(0, 2, 1, 3)).transpose(0, 2, 1, 3)


def _attention_scale(
    m: Any, result: Array, query: Array, key: Array, value: Array, mask: Array | None = None, *, causal: bool
) -> Any:
    """A logit's absolute error is a relative one of its weight."""
    weights, _ = _attention_weights(m, query, key, mask, causal)
    sizes = (
        np.abs(query).transpose(0, 2, 1, 3) @ np.abs(key).transpose(0, 2, 3, 1) / math.sqrt(query.shape[-1])
    )
    moved = weights * (1 + sizes + (weights * sizes).sum(-1, keepdims=True))
    return (moved @ np.abs(value).transpose(0, 2, 1, 3)).transpose(0, 2, 1, 3)


def _sees_nothing(
    m: Any, query: Array, key: Array, value: Array, mask: Array | None = None, *, causal: bool
) -> Any:
    """Frameworks differ on a row that is fully masked. It must not disturb the others."""
    return ~_attention_weights(m, query, key, mask, causal)[1].any(-1).transpose(0, 2, 1)


def _draw_attention(d: Draw, shape: Shape) -> Layout:
    batch, queries, heads, features = shape
    keys = queries if d.variant == "causal" else d.length()
    operands: list[Any] = [shape, *[(batch, keys, heads, features)] * 2]
    if d.variant in ("masked", "rows_masked"):
        of = batch, heads, queries, keys

        def mask(rng: np.random.Generator, family: str) -> Array:
            seen = (rng.random(of) < 0.6) | (np.arange(keys) == rng.integers(0, keys, (*of[:-1], 1)))
            return np.asarray(seen & (rng.random((*of[:-1], 1)) < (0.6 if d.variant == "rows_masked" else 1)))

        operands.append(Made(of, mask, BOOL))
    return Layout(operands, {"causal": d.variant == "causal"})


def _picked(x: Array, labels: Array) -> Any:
    if labels.shape != x.shape[:-1]:
        raise ValueError("there must be a label for each row")
    return np.take_along_axis(x, labels[..., None].astype(np.intp), -1)[..., 0]


def _cross_entropy(m: Any, logits: Array, labels: Array) -> Any:
    shifted = logits - logits.max(-1, keepdims=True)
    return m.log(m.exp(shifted).sum(-1)) - _picked(shifted, labels)


def _positions(size: int, new: int) -> Array:
    """Where the centre of each new pixel lies, with the centres of the old ones at the whole numbers."""
    return (np.arange(new) + 0.5) * size / new - 0.5


def _resize(m: Any, x: Array, *, size: Shape, method: str) -> Any:
    for axis, new in enumerate(size, 1):
        at = np.clip(_positions(x.shape[axis], new), 0, x.shape[axis] - 1)
        if method == "nearest":
            x = np.take(x, np.floor(at + 0.5).astype(int), axis)
            continue
        low, share = np.floor(at).astype(int), (at % 1).reshape(-1, *(1,) * (x.ndim - 1 - axis))
        x = (
            np.take(x, low, axis) * (1 - share)
            + np.take(x, np.minimum(low + 1, x.shape[axis] - 1), axis) * share
        )
    return x


def _resize_scale(m: Any, result: Array, x: Array, *, size: Shape, method: str) -> Any:
    """A position takes two roundings, and moves the result by up to twice the largest value per pixel."""
    return np.abs(x).max() * (1 + 4 * sum(x.shape[1:3]) / OTHER.float32) * (method != "nearest")


def _between_pixels(m: Any, x: Array, *, size: Shape, method: str) -> Any:
    """Where rounding decides which pixel is the nearest."""
    rows, columns = (
        np.abs(_positions(old, new) % 1 - 0.5) <= 2 * old * m.dtype.eps
        for old, new in zip(x.shape[1:3], size, strict=True)
    )
    return (rows[:, None] | columns)[None] & (method == "nearest")


def _draw_resize(d: Draw, shape: Shape) -> Layout:
    size = tuple(d.one_of(2 * length, length + 1, max(length * 2 // 3, 1)) for length in shape[1:3])
    return Layout([shape], {"size": size, "method": d.variant})


def _steps(x: Array, low: float, high: float, bits: int) -> tuple[Array, float, int]:
    """The value in steps above the lowest level, the step, and the level of zero, which must be one."""
    step = (high - low) / (2**bits - 1)
    zero = round(-low / step)
    return np.clip(x / step + zero, 0, 2**bits - 1), step, zero


def _fake_quant(m: Any, x: Array, *, low: float, high: float, bits: int) -> Any:
    steps, step, zero = _steps(x, low, high, bits)
    return (np.rint(steps) - zero) * step


def _between_levels(m: Any, x: Array, *, low: float, high: float, bits: int) -> Any:
    return np.abs(_steps(x, low, high, bits)[0] % 1 - 0.5) <= 2**bits * 4 * m.dtype.eps


def _draw_fake_quant(d: Draw, shape: Shape) -> Layout:
    low, high = d.one_of((0.0, 6.0), (-1.0, 2.5), (-4.0, 3.0))
    return Layout([shape], {"low": low, "high": high, "bits": d.one_of(4, 8)})


_ATTENTION = Samples(
    _draw_attention,
    ranks=[4],
    variants=("drawn", "causal", "masked", "rows_masked"),
    sized=lambda rows, columns: (1, rows, 1, columns),
    longest=512,
    large_families=["unit"],
    layers=[Layout([(1, 128, 12, 64)] * 3, {"causal": True}, families=["unit"])],
    without_gradient=["rows_masked"],
)
_LOGIT_FAMILIES = ("unit", "typical", "offset", "one_minus_infinity")

# fmt: off
OPS = (
    _normalisation("batch_norm", lambda x: tuple(range(x.ndim - 1)), _normalising(
        2, (8, 28, 28, 32), ranks=[4], sized=lambda rows, columns: (1, 2, rows, columns), longest=4096)),
    _layer("batch_norm_inference", _with_statistics, scale=_statistics_scale, samples=Samples(
        _draw_statistics, ranks=[4], sized=lambda rows, columns: (1, 2, rows, columns), longest=512,
        large_families=["typical"])),
    _normalisation("layer_norm", lambda x: (-1,), _normalising(2, (128, 768)), differentiable=2),
    _layer("rms_norm", _rms_norm, terms=lambda x, weight, epsilon: x.shape[-1],
           samples=_normalising(1, (32, 4096))),
    _layer("attention", _attention, scale=_attention_scale, free=_sees_nothing, families=("unit", "typical"),
           terms=lambda query, key, *others, causal: key.shape[1] + key.shape[-1], samples=_ATTENTION),
    _layer("cross_entropy", _cross_entropy, families=_LOGIT_FAMILIES,
           terms=lambda logits, labels: logits.shape[-1],
           scale=lambda m, result, logits, labels: logits.max(-1) - _picked(logits, labels) + 1,
           samples=Samples(lambda d, shape: Layout([shape, Indices(shape[:-1], 0, shape[-1])]), ranks=(2, 3),
                           large_families=_LOGIT_FAMILIES[1:], layers=[
                               Layout([(8, 50257), Indices((8,), 0, 50257)], families=["typical"])])),
    _layer("resize", _resize, dtypes=[FLOAT32], budget=OTHER, scale=_resize_scale, free=_between_pixels,
           families=("unit", "typical"),
           samples=Samples(_draw_resize, ranks=[4], variants=("linear", "nearest"), longest=512,
                           sized=lambda rows, columns: (1, rows, columns, 1), large_families=["typical"],
                           without_gradient=["nearest"])),
    _layer("fake_quant", _fake_quant, dtypes=[FLOAT32],
           budget=replace(OTHER, float32=4, source="four roundings"),
           structure="monotone", scale=lambda m, result, x, low, high, bits: high - low, free=_between_levels,
           families=("unit", "typical"), differentiable=0, float64_only=True,
           samples=Samples(_draw_fake_quant, large_families=["typical"])),
)
# fmt: on
