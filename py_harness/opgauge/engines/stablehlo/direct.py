"""StableHLO ops that other frameworks write and JAX does not. They have no gradient and no vmap here."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import mlir

from opgauge.engines.spelling import Function

# `write` takes the lowering context and the operands. The result is like the first operand.
_WRITTEN = Primitive("opgauge_written")
_WRITTEN.def_abstract_eval(lambda first, *others, write: jax.core.ShapedArray(first.shape, first.dtype))
mlir.register_lowering(_WRITTEN, lambda context, *operands, write: [write(context, *operands)])


def _logistic(x: Any) -> Any:
    return _WRITTEN.bind(x, write=lambda context, x: stablehlo.logistic(x))


def _batch_norm(op: Callable[..., Any]) -> Function:
    def spelling(x: Any, *others: Any, epsilon: float) -> Any:
        def write(context: Any, *operands: Any) -> Any:
            return op(*operands, np.float32(epsilon).item(), x.ndim - 1).results[0]

        return _WRITTEN.bind(x, *others, write=write)

    return spelling


def _if(x: Any, y: Any, which: Any, if_true: Function, if_false: Function) -> Any:
    def write(context: Any, x: Any, y: Any, which: Any) -> Any:
        op = stablehlo.IfOp([x.type], which)
        for region, branch in ((op.true_branch, if_true), (op.false_branch, if_false)):
            with ir.InsertionPoint(region.blocks.append()):
                inner = context.replace(avals_in=context.avals_in[:2])
                stablehlo.return_(mlir.lower_fun(branch)(inner, x, y))
        return op.results[0]

    return _WRITTEN.bind(x, y, which, write=write)


TABLE: dict[str, Function] = {
    "batch_norm": _batch_norm(stablehlo.BatchNormTrainingOp),
    "batch_norm_inference": _batch_norm(stablehlo.BatchNormInferenceOp),
    "cond": _if,
    "expit": _logistic,
}
