"""HLO text as StableHLO that any engine takes. XLA's own conversion leaves some ops in its inner dialect."""

import re
from typing import Any

from jaxlib import _hlo, _jax
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import chlo, stablehlo

from opgauge.errors import UsageError
from opgauge.models.reading.attributes import plain
from opgauge.models.reading.walking import all_operations

_IN_CHLO = {"acos", "acosh", "asin", "asinh", "atanh", "cosh", "erf", "mulhi", "sinh"}
_INSTRUCTION = re.compile(r"\s*(?:ROOT\s+)?%?([\w.-]+)\s+=")


def bytecode_of_hlo(text: str, name: str) -> bytes:
    try:
        proto = _hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto()
        return bytes(_jax.mlir.hlo_to_stablehlo(proto))
    except RuntimeError as error:
        message = " ".join(str(error).split())
        if place := re.search(r"(\d+:\d+): error: (.{0,200})", message):
            raise UsageError(f"{name}:{place[1]}: {place[2]}") from None
        raise UsageError(f"{name}: {message[:300]}") from None


def instruction_lines(text: str) -> dict[str, int]:
    found = map(_INSTRUCTION.match, text.split("\n"))
    return {match[1]: number for number, match in enumerate(found, start=1) if match}


def without_mhlo(module: Any, text: str) -> Any:
    """An op with no source line gets its line in the text."""
    lines = instruction_lines(text)
    with module.context:
        for op in all_operations(module.operation):
            if isinstance(op.location, ir.NameLoc) and op.location.name_str in lines:
                op.location = ir.Location.file("-", lines[op.location.name_str], 1)
            with ir.InsertionPoint(op) if op.parent else module.context, op.location:
                if (results := _replacement(op)) is not None:
                    for old, new in zip(op.results, results, strict=True):
                        old.replace_all_uses_with(new)
                    op.erase()
    return module


def _replacement(op: Any) -> list[Any] | None:
    dialect, _, name = op.name.partition(".")
    if dialect != "mhlo":
        return None
    if name in _IN_CHLO:
        return list(ir.Operation.create(f"chlo.{name}", [op.result.type], list(op.operands)).results)
    if name == "topk" and plain(op.attributes.get("largest", True)):
        return list(chlo.TopKOp(op.operands[0], op.attributes["k"]).results)
    if name == "copy":
        return list(op.operands)
    if name == "fusion":
        return _inlined(op)
    if name == "bitcast" and op.operands[0].type.element_type == op.result.type.element_type:
        return [_reread(op)]
    return None


def _inlined(fusion: Any) -> list[Any]:
    (block,) = fusion.regions[0].blocks
    for argument, operand in zip(block.arguments, fusion.operands, strict=True):
        argument.replace_all_uses_with(operand)
    *ops, ending = block.operations
    for op in ops:
        op.operation.move_before(fusion)
    return list(ending.operands)


def _reread(bitcast: Any) -> Any:
    """The operand's elements in the order of its memory, laid out as the result."""

    def major_first(attribute: str, rank: int) -> list[int]:
        return list(reversed(plain(bitcast.attributes.get(attribute, range(rank)[::-1]))))

    source, result = bitcast.operands[0], bitcast.result.type
    order = major_first("result_layout", result.rank)
    in_memory = stablehlo.transpose(source, major_first("source_layout", source.type.rank))
    stored = ir.RankedTensorType.get([result.shape[axis] for axis in order], result.element_type)
    return stablehlo.transpose(
        stablehlo.reshape(stored, in_memory), sorted(range(len(order)), key=order.__getitem__)
    )
