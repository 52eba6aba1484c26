"""The engine, in a worker, so that its crash or its hang is a finding."""

import functools
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.engines.base import CompiledModule, Engine
from opgauge.engines.float_mode import engines_mode
from opgauge.errors import UsageError
from opgauge.models.meaning.outcomes import narrow
from opgauge.models.steps import Value, leaves, types_of
from opgauge.program import Type
from opgauge.results.model import Kind
from opgauge.runner.workers import Death, Workers


@dataclass(frozen=True)
class Failure:
    """The engine gave nothing to judge."""

    kind: Kind
    got: str
    message: str


def sendable(values: Sequence[Value], arrays: Sequence[Any]) -> list[Array]:
    """The oracle's values as flat arrays of their own dtypes."""
    return [narrow(array, of.dtype) for array, of in zip(leaves(arrays), types_of(values), strict=True)]


@functools.lru_cache(maxsize=16)
def _compiled(engine: Engine, text: str) -> CompiledModule:
    return engine.compile_module(text)


@dataclass(frozen=True, eq=False)
class Execution:
    """Compiles a module, and calls it on each list of arguments."""

    text: str
    calls: Sequence[Sequence[Array]]
    gives: Sequence[Type]

    def __call__(self, engine: Engine) -> list[list[Array]] | Failure:
        try:
            with engines_mode():
                main = _compiled(engine, self.text)
                results = [[np.array(each) for each in main(_in_order(call))] for call in self.calls]
        except Exception as error:
            return Failure("error", type(error).__name__, str(error).strip() or type(error).__name__)
        return next(filter(None, map(self._misfit, results)), results)

    def _misfit(self, results: Sequence[Array]) -> Failure | None:
        if len(results) != len(self.gives):
            return Failure(
                "shape", f"{len(results)} results", f"{len(results)} results for {len(self.gives)}"
            )
        for result, due in zip(results, self.gives, strict=True):
            if result.shape != due.shape:
                return Failure("shape", str(result.shape), f"a result of shape {result.shape} for {due}")
            if result.dtype != due.dtype.numpy:
                return Failure("dtype", str(result.dtype), f"a result of {result.dtype} for {due}")
        return None


def _in_order(arguments: Sequence[Array]) -> list[Array]:
    """Copies, since an engine may write to an argument that the module donates."""
    return [np.array(each, order="C") for each in arguments]


def _flushes(engine: Engine) -> frozenset[DType]:
    if type(engine).compile_module is Engine.compile_module:
        raise UsageError("this engine takes no StableHLO; jax, tf-xla, iree and any StableHloEngine do")
    return engine.flushes


class Device:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        workers.wait_for_engine()
        self.environment = workers.environment
        ((_, flushes),) = workers.results(deque([_flushes]))
        if isinstance(flushes, Death):
            raise UsageError(f"the engine does not answer: {flushes.message}")
        self.flushes: frozenset[DType] = flushes

    def perform(self, queue: deque[Execution]) -> Iterator[tuple[Execution, list[list[Array]] | Failure]]:
        """The caller may add to the queue meanwhile."""
        for execution, outcome in self._workers.results(queue):
            if isinstance(outcome, Death):
                outcome = Failure(outcome.kind, outcome.message.splitlines()[0], outcome.message)
            yield execution, outcome

    def run(self, text: str, arguments: Sequence[Array], gives: Sequence[Value]) -> list[Array] | Failure:
        ((_, outcome),) = self.perform(deque([Execution(text, [arguments], types_of(gives))]))
        return outcome if isinstance(outcome, Failure) else outcome[0]
