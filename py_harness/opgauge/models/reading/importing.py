"""From MLIR's functions to blocks of steps."""

import functools
from collections.abc import Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from opgauge.dtypes import BY_NAME, dtype_of_mlir
from opgauge.errors import UsageError
from opgauge.models import limits
from opgauge.models.reading.attributes import attributes_of
from opgauge.models.reading.constants import Constants
from opgauge.models.reading.places import place_of
from opgauge.models.steps import Block, Step, Value, ValueType
from opgauge.program import Type

# Portable modules write these dialects' ops as composites or custom calls.
_STAND_INS = ("chlo.", "mhlo.")


class _Scope(dict[Any, Value]):
    """The values of one region, which notes those that it takes from the region around it."""

    def __init__(self, outer: "_Scope | None" = None, captured: dict[Any, Value] | None = None) -> None:
        self._outer, self._captured = outer, {} if captured is None else captured

    def __missing__(self, source: Any) -> Value:
        assert self._outer is not None
        self._captured[source] = self._outer[source]
        return self._captured[source]


def _type(mlir_type: Any) -> ValueType:
    if isinstance(mlir_type, ir.TupleType):
        return tuple(_type(mlir_type.get_type(at)) for at in range(mlir_type.num_types))
    if isinstance(mlir_type, stablehlo.TokenType):
        return ()
    if not (isinstance(mlir_type, ir.RankedTensorType) and mlir_type.has_static_shape):
        raise ValueError(
            f"{mlir_type} is no tensor of a fixed shape; export the module for the shapes that you use"
        )
    element = str(mlir_type.element_type)
    try:
        return Type(tuple(mlir_type.shape), dtype_of_mlir(element))
    except UsageError:
        raise ValueError(f"the oracle has no {element}; it has {', '.join(BY_NAME)}") from None


class Importer:
    def __init__(self, module: Any, name: str) -> None:
        ops = [each.operation for each in module.body.operations]
        self.functions = {op.attributes["sym_name"].value: op for op in ops if op.name == "func.func"}
        self._name, self._constants, self._steps = name, Constants(module), 0
        self._type = functools.cache(_type)
        self._attributes = functools.cache(self._attributes_of)

    def function(self, name: str, calls: Sequence[Any] = ()) -> Block:
        return self._block(self._body(name, calls), _Scope(), calls)

    def _refusal(self, ops: Sequence[Any], problem: object) -> UsageError:
        return UsageError(f"{place_of(ops, self._name)}: {problem}")

    def _body(self, name: str, calls: Sequence[Any]) -> Any:
        if len(calls) > limits.DEEPEST_CALLS:
            raise self._refusal(calls, f"calls nest more than {limits.DEEPEST_CALLS} deep, as in a recursion")
        blocks = self.functions[name].regions[0].blocks if name in self.functions else []
        if len(blocks) != 1:
            raise self._refusal(calls, f"the function @{name} has no body of one block")
        return blocks[0]

    def _values(self, sources: Sequence[Any], ops: Sequence[Any]) -> list[Value]:
        try:
            return [Value(self._type(source.type), source.type) for source in sources]
        except ValueError as error:
            raise self._refusal(ops, error) from None

    def _block(self, block: Any, scope: _Scope, calls: Sequence[Any]) -> Block:
        parameters = self._values(block.arguments, [block.owner, *calls])
        steps: list[Step] = []
        outputs = self._add_steps(block, parameters, scope, calls, steps)
        return Block(parameters, steps, outputs)

    def _add_steps(
        self, block: Any, arguments: Sequence[Value], scope: _Scope, calls: Sequence[Any], steps: list[Step]
    ) -> list[Value]:
        scope.update(zip(block.arguments, arguments, strict=True))
        *ops, ending = (each.operation for each in block.operations)
        for op in ops:
            self._steps += 1
            if self._steps > limits.MOST_OPS:
                raise self._refusal(
                    [op], f"with its calls inlined the module has over {limits.MOST_OPS:,} ops"
                )
            operands = [scope[operand] for operand in op.operands]
            if op.name == "func.call":
                body = self._body(op.attributes["callee"].value, [op, *calls])
                results = self._add_steps(body, operands, _Scope(), [op, *calls], steps)
            else:
                steps.append(self._step(op, operands, scope, calls))
                results = list(steps[-1].results)
            scope.update(zip(op.results, results, strict=True))
        return [scope[operand] for operand in ending.operands]

    def _attributes_of(self, op: Any) -> dict[str, Any]:
        attributes = attributes_of(op)
        if op.name.endswith((".constant", ".constant_like")):
            of = self._type(op.result.type)
            assert isinstance(of, Type)
            attributes["value"] = self._constants.value(op, of)
        return {
            **attributes,
            **attributes.get("composite_attributes", {}),
            **attributes.get("mhlo.attributes", {}),
        }

    def _step(self, op: Any, operands: list[Value], scope: _Scope, calls: Sequence[Any]) -> Step:
        results = self._values(op.results, [op, *calls])
        try:
            attributes = self._attributes(op)
        except ValueError as error:
            raise self._refusal([op, *calls], error) from None
        captured: dict[Any, Value] = {}
        blocks = (block for region in op.regions for block in region.blocks)
        regions = [self._block(block, _Scope(scope, captured), calls) for block in blocks]
        dialect, _, name = op.name.partition(".")
        if dialect not in ("stablehlo", "chlo", "mhlo"):
            name = op.name
        target = str(attributes.get("name") or attributes.get("call_target_name"))
        meaning = target.partition(".")[2] if target.startswith(_STAND_INS) else name
        if name == "custom_call" and target == "Sharding":
            meaning = "sdy.sharding_constraint"
        if meaning == "composite":
            regions = [self.function(attributes["decomposition"], [op, *calls])]
        sources = [*op.operands, *captured]
        return Step(
            name, meaning, operands, list(captured.values()), results, attributes, regions, op, sources, calls
        )
