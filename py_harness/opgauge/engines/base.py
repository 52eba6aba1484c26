"""What an engine is: something that turns calls and arrays into arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from opgauge.cases.call import Call, Feature
from opgauge.dtypes import Array, DType

# Takes the run-time operands of each call, and gives each call's result.
type Program = Callable[[Sequence[Sequence[Array]]], Sequence[Any]]
# For one call, an array per run-time operand, whose first axis counts executions.
type Feeds = Sequence[Array]


class Unsupported(Exception):
    """The engine says that it has no such kernel."""


class Engine(ABC):
    """A subclass implements `versions` and `compile`, and raises UsageError if the device is missing."""

    features: ClassVar[frozenset[Feature]] = frozenset()
    # Op name to the meaning that this framework documents for it, where that is not NumPy's.
    meanings: ClassVar[Mapping[str, str]] = {}
    # Whether calls are cheaper compiled together than one by one.
    batches: ClassVar[bool] = False

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        self.backend = backend
        self.plugin = plugin
        self.device = backend
        # The dtypes whose subnormals the engine declares that it flushes to zero.
        self.flushes: frozenset[DType] = frozenset()
        # A user's functions by op name. They go before the framework's.
        self.own_functions: dict[str, Callable[..., Any]] = {}

    @abstractmethod
    def versions(self) -> dict[str, str]:
        """Package versions, the engine's own first."""

    @abstractmethod
    def compile(self, calls: Sequence[Call]) -> Program:
        """One program for all the calls, each with parameters of its own."""

    def is_unsupported(self, error: Exception) -> bool:
        """Whether an exception is the framework's way to say that it has no such kernel."""
        return isinstance(error, Unsupported)

    def stablehlo(self, call: Call) -> str | None:
        """The call as StableHLO text, if the engine goes through it."""
        return None

    def run(self, calls: Sequence[Call], feeds: Sequence[Feeds], executions: int) -> list[Array]:
        """Each call's results, stacked by execution."""
        program = self.compile(calls)
        results = [
            program([[feed[execution, ...] for feed in of_call] for of_call in feeds])
            for execution in range(executions)
        ]
        return [
            np.array([np.asarray(result) for result in of_call]) for of_call in zip(*results, strict=True)
        ]
