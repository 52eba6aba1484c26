"""An engine's spelling of each op. It is written once, and serves both running it and the reproducer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

type Function = Callable[..., Any]
# A function's dotted name, or a function that names only modules, plain constants and other such functions.
# A reproducer holds its source.
type Spelling = str | Function


class Unsupported(Exception):
    """The engine says that it has no such kernel."""


@dataclass(frozen=True)
class Spellings:
    framework: str
    # The modules that dotted names start with.
    modules: Mapping[str, ModuleType]
    # Gives None for an op that the framework lacks.
    find: Callable[[str], Spelling | None]
    # The module that every function, other than a dotted name, takes as its first argument.
    first_argument: str | None = None

    def spelling(self, name: str) -> Spelling:
        if (found := self.find(name)) is None:
            raise Unsupported(f"{self.framework} has no function {name}")
        return found

    def function(self, name: str) -> Function:
        spelling = self.spelling(name)
        if isinstance(spelling, str):
            module, *path = spelling.split(".")
            return reduce(getattr, path, self.modules[module])  # type: ignore[return-value]
        if self.first_argument is None:
            return spelling
        first = self.modules[self.first_argument]
        return lambda *operands, **attributes: spelling(first, *operands, **attributes)


@dataclass(frozen=True)
class Dialect:
    template: Path
    spellings: Spellings
    # Makes a NumPy array the framework's own, and where `numpy.asarray` will not do, takes one back.
    constant: Spelling
    fetch: Function | None = None
