"""Programs and arrays as plain data that JSON can hold, and back."""

import base64
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_named, dtype_of
from opgauge.program.builder import Builder
from opgauge.program.model import Constant, Node, Operator, Parameter, Program, Type


def array_to_data(values: Array) -> dict[str, Any]:
    bits = base64.b64encode(values.tobytes()).decode()
    return {"shape": list(values.shape), "dtype": dtype_of(values).name, "bits": bits}


def array_from_data(data: Mapping[str, Any]) -> Array:
    values = np.frombuffer(base64.b64decode(data["bits"]), dtype_named(data["dtype"]).numpy)
    return values.reshape(data["shape"]).copy()


def to_data(program: Program) -> dict[str, Any]:
    return {"steps": list(map(_step_to_data, program.steps)), "outputs": list(program.outputs)}


def from_data(data: Mapping[str, Any], op_named: Callable[[str], Operator]) -> Program:
    builder = Builder()
    for step in data["steps"]:
        if "op" in step:
            attributes = {name: _attribute_from(each, op_named) for name, each in step["attributes"].items()}
            types = [Type(*_type_from(each)) for each in step["types"]]
            builder.node(op_named(step["op"]), step["operands"], attributes, types)
        elif "bits" in step:
            builder.operand(Constant(array_from_data(step), step["weak"]))
        else:
            builder.operand(Parameter(*_type_from(step)))
    return builder.program(data["outputs"])


def _type_to_data(of: Type) -> dict[str, Any]:
    return {"shape": list(of.shape), "dtype": of.dtype.name}


def _type_from(data: Mapping[str, Any]) -> tuple[tuple[int, ...], DType]:
    return tuple(data["shape"]), dtype_named(data["dtype"])


def _step_to_data(step: Parameter | Constant | Node) -> dict[str, Any]:
    if isinstance(step, Parameter):
        return _type_to_data(step)
    if isinstance(step, Constant):
        return array_to_data(step.value) | {"weak": step.weak}
    return {
        "op": step.op.name,
        "operands": list(step.operands),
        "attributes": {name: _attribute_to_data(value) for name, value in step.attributes.items()},
        "types": list(map(_type_to_data, step.types)),
    }


def _attribute_to_data(value: Any) -> Any:
    match value:
        case Program():
            return {"program": to_data(value)}
        case DType():
            return {"dtype": value.name}
        case tuple() | list():
            return list(map(_attribute_to_data, value))
    return value


def _attribute_from(data: Any, op_named: Callable[[str], Operator]) -> Any:
    match data:
        case {"program": program}:
            return from_data(program, op_named)
        case {"dtype": name}:
            return dtype_named(name)
        case list():
            return tuple(_attribute_from(each, op_named) for each in data)
    return data
