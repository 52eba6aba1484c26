"""Cuts pieces out of a module. The ops are clones, so their attributes and regions stay as they were."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import func, stablehlo

from opgauge.models.reading.walking import all_operations, symbols_used_by
from opgauge.models.steps import Block, Step, Value


def text_of(source: Any, functions: Mapping[str, Any], pieces: Sequence[Block]) -> str:
    with source.context, ir.Location.unknown():
        module = ir.Module.create()
        takes = [each for piece in pieces for value in piece.parameters for each in _tensors(value.mlir_type)]
        gives = [each for piece in pieces for value in piece.outputs for each in _tensors(value.mlir_type)]
        with ir.InsertionPoint(module.body):
            main = func.FuncOp("main", (takes, gives))
        with ir.InsertionPoint(main.add_entry_block()):
            arguments = iter(main.arguments)
            func.ReturnOp([result for piece in pieces for result in _add_piece(piece, arguments)])
        with ir.InsertionPoint(module.body):
            _add_what_is_named(module, source, functions)
        return str(module)


def _tensors(mlir_type: Any) -> list[Any]:
    if isinstance(mlir_type, ir.TupleType):
        return [each for at in range(mlir_type.num_types) for each in _tensors(mlir_type.get_type(at))]
    return [] if isinstance(mlir_type, stablehlo.TokenType) else [mlir_type]


def _packed(mlir_type: Any, tensors: Iterator[Any]) -> Any:
    if isinstance(mlir_type, ir.TupleType):
        return stablehlo.TupleOp(
            [_packed(mlir_type.get_type(at), tensors) for at in range(mlir_type.num_types)]
        ).result
    return stablehlo.AfterAllOp([]).result if isinstance(mlir_type, stablehlo.TokenType) else next(tensors)


def _unpacked(value: Any) -> list[Any]:
    if isinstance(value.type, ir.TupleType):
        elements = (stablehlo.get_tuple_element(value, at) for at in range(value.type.num_types))
        return [tensor for element in elements for tensor in _unpacked(element)]
    return [value] if _tensors(value.type) else []


def _add_piece(piece: Block, arguments: Iterator[Any]) -> list[Any]:
    values = {parameter: _packed(parameter.mlir_type, arguments) for parameter in piece.parameters}
    for step in piece.steps:
        values.update(zip(step.results, _add_clone(step, values).results, strict=True))
    return [tensor for output in piece.outputs for tensor in _unpacked(values[output])]


def _add_clone(step: Step, values: Mapping[Value, Any]) -> Any:
    clone = step.mlir.clone().operation
    replacements = {
        source: values[value] for source, value in zip(step.mlir_inputs, step.inputs, strict=True)
    }
    for op in all_operations(clone):
        for position, operand in enumerate(op.operands):
            if operand in replacements:
                op.operands[position] = replacements[operand]
    return clone


def _add_what_is_named(module: Any, source: Any, functions: Mapping[str, Any]) -> None:
    added: set[str] = set()
    while missing := symbols_used_by(module.operation) - added:
        for name in sorted(missing):
            functions[name].clone().attributes["sym_visibility"] = ir.StringAttr.get("private")
        added |= missing
    if any(
        op.name.startswith("sdy.") or "sdy.sharding" in op.attributes
        for op in all_operations(module.operation)
    ):
        for op in source.body.operations:
            if op.operation.name == "sdy.mesh":
                op.operation.clone()
