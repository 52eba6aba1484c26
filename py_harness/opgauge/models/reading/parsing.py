"""Parses StableHLO, as text or bytecode, and HLO text, into an MLIR module."""

import codecs
import re
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, mhlo, sdy, stablehlo

from opgauge.errors import UsageError
from opgauge.models.reading.from_hlo import bytecode_of_hlo, instruction_lines, without_mhlo

_BYTECODE = b"ML\xefR"
_HLO = re.compile(r"^\s*(HloModule|ENTRY)\b", re.MULTILINE)
_LONGEST_MESSAGE = 300


def _context() -> Any:
    registry, context = ir.DialectRegistry(), ir.Context()
    _jax_mlir_ext.register_dialects(registry)
    context.append_dialect_registry(registry)
    context.load_all_available_dialects()
    context.enable_multithreading(False)
    for register in (stablehlo.register_dialect, chlo.register_dialect, sdy.register_dialect):
        register(context)
    mhlo.register_mhlo_dialect(context)
    return context


def _text(source: bytes, name: str) -> str:
    is_utf16 = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return source.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise UsageError(f"{name} is neither text nor MLIR bytecode") from None


def _complaint(error: Any, name: str, text: str) -> UsageError:
    if not error.error_diagnostics:
        return UsageError(f"{name}: {str(error)[:_LONGEST_MESSAGE]}")
    first = error.error_diagnostics[0]
    location = str(first.location)
    if line := instruction_lines(text).get(location.removeprefix('loc("').removesuffix('")')):
        location = f'"-":{line}:1'
    place = re.search(r'"([^"]*)"(:[1-9]\d*:\d+)', location)
    where = (
        name if not place else name + place[2] if place[1] == "-" else f"{name}, from {place[1]}{place[2]}"
    )
    return UsageError(f"{where}: {first.message[:_LONGEST_MESSAGE]}")


def parse(source: bytes, name: str) -> tuple[Any, str | None]:
    """The module, and its own text if that is StableHLO."""
    context, text = _context(), ""
    try:
        if source.startswith(_BYTECODE):
            # A portable artifact says who made it, and holds the versioned dialect.
            if b"StableHLO_v" in source[:32]:
                return stablehlo.deserialize_portable_artifact(context, source), None
            return ir.Module.parse(source, context), None
        text = _text(source, name)
        if _HLO.search(text):
            return without_mhlo(ir.Module.parse(bytecode_of_hlo(text, name), context), text), None
        return ir.Module.parse(text, context), text
    except ir.MLIRError as error:
        raise _complaint(error, name, text) from None
    except ValueError as error:
        raise UsageError(f"cannot read {name}: {error}") from None
