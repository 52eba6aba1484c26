"""Finds the generators in a module or in a user's file, and gathers their cases."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opgauge.errors import UsageError
from opgauge.graphs import builtin
from opgauge.graphs.case import GraphCase, graph_case
from opgauge.graphs.generator import GraphCaseGenerator
from opgauge.table.registry import op_named


def graph_cases(ops: Sequence[str] = (), source: Path | None = None) -> list[GraphCase]:
    """The cases of the named ops, or of all, from the built-in generators or from those in `source`."""
    with _blaming(source):
        generators = _generators_in(vars(builtin)) if source is None else _generators_of_file(source)
        offered = [generator.record.name for generator in generators]
        wanted = [name if name in offered else op_named(name).name for name in ops]
        if missing := [name for name in wanted if name not in offered]:
            raise UsageError(f"no generator for {missing[0]}; there are some for {', '.join(offered)}")
        cases = [
            graph_case(generator, name, inputs)
            for generator in generators
            if not wanted or generator.record.name in wanted
            for name, inputs in generator.getTestCases().items()
        ]
    if not cases:
        raise UsageError("the generators give no case")
    seen: set[str] = set()
    for case in cases:
        # Some file systems ignore case.
        if case.name.lower() in seen:
            raise UsageError(f"two cases are named {case.name!r}, and one's files would replace the other's")
        seen.add(case.name.lower())
    return cases


def _generators_of_file(source: Path) -> list[GraphCaseGenerator]:
    if not source.is_file():
        raise UsageError(f"cannot read {source}: no such file")
    # As for a script, its neighbours can be imported.
    sys.path.append(str(source.parent))
    if not (generators := _generators_in(runpy.run_path(str(source), run_name=source.stem))):
        raise UsageError(f"{source} has no subclass of GraphCaseGenerator with an `op` and getTestCases()")
    return generators


def _generators_in(namespace: Mapping[str, Any]) -> list[GraphCaseGenerator]:
    return [
        value()
        for value in namespace.values()
        if inspect.isclass(value) and issubclass(value, GraphCaseGenerator)
        if value.__module__ == namespace["__name__"] and hasattr(value, "op")
    ]


@contextmanager
def _blaming(source: Path | None) -> Iterator[None]:
    """An exception in the user's code becomes one line that names the place."""
    try:
        yield
    except Exception as error:
        if source is None or isinstance(error, UsageError):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(source)]
        raise UsageError(f"{source}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
