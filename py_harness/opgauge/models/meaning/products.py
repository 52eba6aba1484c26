"""Ops that add up products."""

import functools
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import FLOAT32, Array
from opgauge.models.meaning.outcomes import Outcome, Sum
from opgauge.models.steps import Step
from opgauge.numerics import structured
from opgauge.numerics.rounding import wrap_to
from opgauge.table.budgets import OTHER
from opgauge.table.record import Due

# A GPU multiplies float32 in TF32 unless asked for the highest precision, and a TPU in passes of bfloat16.
_TF32, _BFLOAT16 = 2.0**-10, 2.0**-7
_COARSENESS = {"DEFAULT": {"gpu": _TF32, "tpu": _BFLOAT16}, "HIGH": {"gpu": _TF32, "tpu": _BFLOAT16**2}}
_EPSILONS = {"tf32": _TF32, "f16": _TF32, "bf16": _BFLOAT16}


def _coarseness(step: Step) -> dict[str, float]:
    if step.dtype.real != FLOAT32:
        return {}
    algorithm = dict(re.findall(r"(\w+) = (\w+)", step.attributes.get("algorithm", "")))
    if epsilon := _EPSILONS.get(algorithm.get("lhs_precision_type", "")):
        passes = int(algorithm["num_primitive_operations"])
        return dict.fromkeys(("cpu", "gpu", "tpu"), epsilon ** (1 + (passes >= 3) + (passes >= 6)))
    precisions = step.attributes.get("precision_config") or ["DEFAULT"]
    return {} if algorithm else _COARSENESS.get(min(precisions), {})


def _products(step: Step, function: Callable[..., Array], operands: Sequence[Array], terms: int) -> Outcome:
    result = step.types[0].dtype
    if not result.is_inexact:
        return wrap_to(function(*(each.astype(np.int64) for each in operands)), result)
    floats = [each if each.dtype.kind in "fc" else each.astype(np.float64) for each in operands]
    return Sum(function, floats, terms, coarseness=_coarseness(step))


def _dot(step: Step, x: Array, y: Array) -> Outcome:
    contracting: Any = [x.ndim - 1], [0]
    batch: Any = [], []
    if numbers := step.attributes.get("dot_dimension_numbers"):
        contracting = numbers.lhs_contracting_dimensions, numbers.rhs_contracting_dimensions
        batch = numbers.lhs_batching_dimensions, numbers.rhs_batching_dimensions
    dot = functools.partial(structured.dot_general, contracting=contracting, batch=batch)
    return _products(step, dot, [x, y], math.prod(x.shape[axis] for axis in contracting[0]))


def _convolution(step: Step, x: Array, kernel: Array) -> Outcome:
    attributes, numbers, rank = step.attributes, step.attributes["dimension_numbers"], x.ndim - 2
    ones = [1] * rank

    def convolve(x: Array, kernel: Array) -> Array:
        features = numbers.kernel_input_feature_dimension, numbers.kernel_output_feature_dimension
        kernel = kernel.transpose(*numbers.kernel_spatial_dimensions, *features)
        result = structured.convolution(
            x.transpose(
                numbers.input_batch_dimension,
                *numbers.input_spatial_dimensions,
                numbers.input_feature_dimension,
            ),
            np.flip(kernel, tuple(np.flatnonzero(attributes.get("window_reversal", [])))),
            attributes.get("window_strides") or ones,
            attributes.get("padding") or [(0, 0)] * rank,
            attributes.get("lhs_dilation") or ones,
            attributes.get("rhs_dilation") or ones,
            attributes["feature_group_count"],
            attributes["batch_group_count"],
        )
        places = (
            numbers.output_batch_dimension,
            *numbers.output_spatial_dimensions,
            numbers.output_feature_dimension,
        )
        return result.transpose(np.argsort(places))

    terms = kernel.size // max(kernel.shape[numbers.kernel_output_feature_dimension], 1)
    return _products(step, convolve, [x, kernel], terms)


def _fft(step: Step, x: Array) -> Outcome:
    """Each of its log2(n) stages adds an error of a few ULPs of the transform's largest result."""
    lengths = step.attributes["fft_length"]
    axes = tuple(range(-len(lengths), 0))
    if not x.size:
        return np.zeros(step.shape, step.types[0].dtype.numpy)
    value = getattr(np.fft, step.attributes["fft_type"].lower() + "n")(x, lengths, axes)
    largest = np.broadcast_to(np.abs(value).max(axes, keepdims=True), value.shape)
    return Due(value, 4 + 2 * math.log2(math.prod(lengths)), largest, ~np.isfinite(largest))


def _batch_norm_inference(step: Step, x: Array, *per_feature: Array) -> Outcome:
    trailing = [1] * (x.ndim - step.attributes["feature_index"] - 1)
    scale, offset, mean, variance = (each.reshape(-1, *trailing) for each in per_feature)
    factor = scale / np.sqrt(variance + step.attributes["epsilon"])
    terms = (np.abs(x) + np.abs(mean)) * np.abs(factor) + np.abs(offset)
    return Due((x - mean) * factor + offset, OTHER.ulps(step.dtype), terms)


PRODUCTS: dict[str, Callable[..., Outcome]] = {
    "batch_norm_inference": _batch_norm_inference,
    "convolution": _convolution,
    "dot": _dot,
    "dot_general": _dot,
    "fft": _fft,
}
