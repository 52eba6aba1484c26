"""Engines that run StableHLO on XLA, with a mistake planted in how they compile it, or op by op."""

import os
import re
import time

from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from opgauge.engines.base import Unsupported
from opgauge.engines.jax_engine.engine import JaxEngine
from opgauge.models.reading.walking import all_operations


class Rewriting(JaxEngine):
    """A subclass changes ops in `rewrite`, which may insert others before them."""

    def compile_module(self, text):
        with mlir.make_ir_context(), ir.Location.unknown():
            module = ir.Module.parse(text)
            for op in all_operations(module.operation):
                if op.name.startswith("stablehlo."):
                    with ir.InsertionPoint(op):
                        self.rewrite(op.name.removeprefix("stablehlo."), op)
            return super().compile_module(str(module))


def _times(value, factor):
    element = ir.FloatAttr.get(value.type.element_type, factor)
    return stablehlo.multiply(value, stablehlo.constant(ir.DenseElementsAttr.get_splat(value.type, element)))


def _maker(value):
    return value.owner.name if isinstance(value, ir.OpResult) else None


class OpByOp(Rewriting):
    """Honest. Nothing is fused, and every result is rounded to its dtype."""

    def rewrite(self, name, op):
        if op.parent.name in ("func.func", "stablehlo.while"):
            for position, operand in enumerate(op.operands):
                if _maker(operand) != "stablehlo.constant":
                    op.operands[position] = stablehlo.optimization_barrier([operand])


class CoarseTanh(Rewriting):
    def rewrite(self, name, op):
        if name == "tanh":
            op.operands[0] = _times(op.operands[0], 1.0002)


class Tf32(Rewriting):
    def rewrite(self, name, op):
        if name == "dot_general":
            for position, operand in enumerate(op.operands):
                op.operands[position] = stablehlo.reduce_precision(operand, 8, 10)


class StrictMask(Rewriting):
    def rewrite(self, name, op):
        if name == "compare" and " GE" in str(op.attributes["comparison_direction"]):
            op.attributes["comparison_direction"] = stablehlo.ComparisonDirectionAttr.get("GT")


class WrongFusion(Rewriting):
    """Each of the two ops is right alone."""

    def rewrite(self, name, op):
        if name == "exponential" and _maker(op.operands[0]) in ("stablehlo.subtract", "stablehlo.sine"):
            op.operands[0] = _times(op.operands[0], 1.25)


class WrongByConstant(Rewriting):
    def rewrite(self, name, op):
        if name == "divide" and _maker(op.operands[1]) in (
            "stablehlo.constant",
            "stablehlo.broadcast_in_dim",
        ):
            op.operands[0] = _times(op.operands[0], 1.001)


class Lacking(JaxEngine):
    def compile_module(self, text):
        if found := re.search(r"stablehlo\.(sine|cbrt|while)\b", text):
            raise Unsupported(f"no kernel for {found[1]}")
        return super().compile_module(text)


class Dying(JaxEngine):
    def compile_module(self, text):
        if "stablehlo.cosine" in text:
            os.abort()
        if "stablehlo.cbrt" in text:
            time.sleep(600)
        return super().compile_module(text)


class TwoMistakes(Rewriting):
    def rewrite(self, name, op):
        CoarseTanh.rewrite(self, name, op)
        WrongFusion.rewrite(self, name, op)
