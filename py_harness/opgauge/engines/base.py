"""What an engine is: something that turns programs and arrays into arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.cases.call import Call
from opgauge.dtypes import Array, DType
from opgauge.engines.spelling import Dialect, Unsupported
from opgauge.program import Feature, Program

__all__ = ["Compiled", "CompiledModule", "Engine", "Feeds", "Program", "Unsupported"]

# Takes the run-time operands of each call. Gives each call's output, or a sequence if it has several.
type Compiled = Callable[[Sequence[Sequence[Array]]], Sequence[Any]]
type CompiledModule = Callable[[Sequence[Array]], Sequence[Array]]
# For one call, an array per run-time operand, whose first axis counts executions.
type Feeds = Sequence[Array]


class Engine(ABC):
    """A subclass implements `versions` and `compile`, and raises UsageError if the device is missing."""

    features: frozenset[Feature] = frozenset()
    # Op name to the meaning that this framework documents for it, where that is not NumPy's.
    meanings: Mapping[str, str] = {}
    # Whether calls are cheaper compiled together than one by one.
    batches = False
    # Whether calls that differ only in a constant are far cheaper as one kernel, joined by `select_n`.
    packs_constants = False
    # Whether results record the StableHLO ops of each case, which tell a backend's author what blocks it.
    is_backend = False

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        self.backend = backend
        self.plugin = plugin
        self.device = backend
        # The dtypes whose subnormals the engine declares that it flushes to zero.
        self.flushes: frozenset[DType] = frozenset()

    @abstractmethod
    def versions(self) -> dict[str, str]:
        """Package versions, the engine's own first."""

    @abstractmethod
    def compile(self, calls: Sequence[Call]) -> Compiled:
        """One function for all the calls, each with parameters of its own."""

    def compile_module(self, text: str) -> CompiledModule:
        """A StableHLO module's `main`, as a function from a list of arrays to a list of arrays."""
        raise Unsupported("this engine takes no StableHLO")

    def is_unsupported(self, error: Exception) -> bool:
        """Whether an exception is the framework's way to say that it has no such kernel."""
        return isinstance(error, Unsupported)

    def stablehlo(self, call: Call) -> str | None:
        """The call as StableHLO text, if the engine goes through it."""
        return None

    def dialect(self) -> Dialect | None:
        """How to write a call as a script that needs only the framework."""
        return None

    def close(self) -> None:  # noqa: B027
        """Puts back the framework's global settings that the engine changed."""

    def run(self, calls: Sequence[Call], feeds: Sequence[Feeds], executions: int) -> list[list[Array]]:
        """For each call, each output's results, stacked by execution."""
        compiled = self.compile(calls)
        by_execution = []
        for execution in range(executions):
            results = compiled([[feed[execution, ...] for feed in of_call] for of_call in feeds])
            by_execution.append([_outputs(*pair) for pair in zip(calls, results, strict=True)])
        return [
            [np.array(of_output) for of_output in zip(*of_call, strict=True)]
            for of_call in zip(*by_execution, strict=True)
        ]


def _outputs(call: Call, result: Any) -> list[Array]:
    return [np.asarray(output) for output in (result if len(call.outputs) > 1 else [result])]


def flat_operands(arguments: Sequence[Sequence[Array]]) -> list[Array]:
    return [operand for of_call in arguments for operand in of_call]


def by_call(calls: Sequence[Call], outputs: Sequence[Any]) -> list[Any]:
    """All the calls' outputs in one list, as a compiled function gives them back."""
    remaining = iter(outputs)
    grouped = [[next(remaining) for _ in call.outputs] for call in calls]
    return [group if len(group) > 1 else group[0] for group in grouped]


def joined_function(
    calls: Sequence[Call], functions: Sequence[Callable[..., Any]]
) -> Callable[..., list[Any]]:
    """One function from all the calls' parameters to all their outputs."""

    def main(*arguments: Any) -> list[Any]:
        remaining, outputs = iter(arguments), list[Any]()
        for call, function in zip(calls, functions, strict=True):
            result = function(*(next(remaining) for _ in call.parameters))
            outputs += result if len(call.outputs) > 1 else [result]
        return outputs

    return main
