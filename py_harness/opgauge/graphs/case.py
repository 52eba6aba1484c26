"""A generator's case, checked and given its input values."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from opgauge.cases.families.draws import generator
from opgauge.cases.families.values import families_of
from opgauge.cases.pool import admit
from opgauge.dtypes import Array, DType, dtype_named
from opgauge.errors import UsageError
from opgauge.graphs.generator import GraphCaseGenerator, Tensor
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Constant, Parameter, Program
from opgauge.table.record import Elementwise, Op

# Fit for a file on any system, and for a node.
_SAFE_NAME = re.compile(r"(?!(input|const)_\d+$)[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")


@dataclass(frozen=True, eq=False)
class GraphCase:
    name: str
    generator: GraphCaseGenerator
    # The operands in order, by node name, and those among them that are placeholders.
    operands: Mapping[str, Array]
    inputs: Mapping[str, Array]
    attributes: Mapping[str, Any]

    @cached_property
    def program(self) -> Program:
        operands = [
            Parameter.like(value) if name in self.inputs else Constant(value)
            for name, value in self.operands.items()
        ]
        return self.generator.record.program(operands, self.attributes)


def graph_case(source: GraphCaseGenerator, name: str, tensors: Sequence[Tensor]) -> GraphCase:
    if not isinstance(name, str) or not _SAFE_NAME.fullmatch(name):
        raise UsageError(
            f"the case name {name!r} is no safe name for a file and a node: start with a letter or a digit,"
            " go on with up to 199 of those or _ . -, and keep clear of input_N and const_N"
        )
    count = len(tensors) - len(source.attributes)
    if count < 1 or any(tensor.const_val is None for tensor in tensors[count:]):
        then = f", then a constant for each of: {', '.join(source.attributes)}" if source.attributes else ""
        raise UsageError(f"case {name}: its inputs must be the operands{then}")
    values = []
    for position, tensor in enumerate(tensors):
        try:
            values.append(_values(source.record, name, position, tensor))
        except (UsageError, ValueError, TypeError) as error:
            raise UsageError(f"case {name}, input {position}: {error}") from error
    operands: dict[str, Array] = {}
    inputs: dict[str, Array] = {}
    for tensor, value in zip(tensors[:count], values, strict=False):
        if tensor.const_val is None:
            node = f"input_{len(inputs)}"
            inputs[node] = operands[node] = value
        else:
            operands[f"const_{len(operands) - len(inputs)}"] = value
    attributes = dict(zip(source.attributes, (_as_tuples(value) for value in values[count:]), strict=True))
    return GraphCase(name, source, operands, inputs, attributes)


def _as_tuples(value: Array) -> Any:
    return tuple(map(_as_tuples, value)) if value.ndim else value.item()


def _values(op: Op, case_name: str, position: int, tensor: Tensor) -> Array:
    shape = tuple(tensor.shape)
    if not all(isinstance(size, int | np.integer) and size >= 0 for size in shape):
        raise ValueError(f"a shape is a list of known sizes, and {list(shape)} is not")
    spelled = tensor.dtype if isinstance(tensor.dtype, str) else getattr(tensor.dtype, "name", None)
    dtype = dtype_named(spelled or np.dtype(tensor.dtype).name)
    if tensor.const_val is not None:
        return _constant(np.asarray(tensor.const_val), shape, dtype)
    typical = families_of(dtype, 0)["typical"]
    if isinstance(op, Elementwise):
        typical, admitted = admit(op, dtype, position, typical)
        typical = typical[admitted]
    # Distinct values as far as they go, so that no index rests on a tie.
    size = math.prod(shape)
    drawn = generator(0, "graph", case_name, position).choice(typical, size, replace=size > typical.size)
    return np.asarray(drawn).reshape(shape)


def _constant(given: Array, shape: tuple[int, ...], dtype: DType) -> Array:
    if given.shape not in (shape, (), (math.prod(shape),)):
        raise ValueError(f"a const_val of shape {list(given.shape)} does not fit the shape {list(shape)}")
    if given.dtype.kind in "OSU" or (given.dtype.kind == "c" and not dtype.is_complex):
        raise ValueError(f"const_val holds something other than {dtype.name} numbers")
    with np.errstate(all="ignore"):
        typed = as_dtype(given, dtype) if dtype.is_inexact else given.astype(dtype.numpy)
        fits = np.isfinite(typed) == np.isfinite(given) if dtype.is_inexact else typed == given
    if not np.all(fits):
        raise ValueError(f"{given[~fits].flat[0]} in const_val is no {dtype.name}")
    return np.full(shape, typed) if not given.ndim else typed.reshape(shape)
