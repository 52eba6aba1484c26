"""Python source for a program, from the very spellings that its engine runs."""

import ast
import builtins
import copy
import inspect
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from types import FunctionType, ModuleType

from opgauge.engines.spelling import Spelling, Spellings
from opgauge.program import Constant, Node, Program
from opgauge.repro.literals import source_of


class Functions:
    """Gathers the imports and the definitions that the source needs."""

    def __init__(self, spellings: Spellings) -> None:
        self._spellings = spellings
        self.imports = {"import numpy as np"}
        self.definitions: dict[str, str] = {}
        self._numbers = count(1)

    def call(self, spelling: Spelling, name: str, arguments: Sequence[str]) -> str:
        """`name` is for a function that has none of its own."""
        first = self._spellings.first_argument
        if isinstance(spelling, str):
            self._import(spelling.partition(".")[0], self._spellings.modules[spelling.partition(".")[0]])
            return f"{spelling}({', '.join(arguments)})"
        if first:
            self._import(first, self._spellings.modules[first])
        assert isinstance(spelling, FunctionType)
        if spelling.__name__ == "<lambda>":
            name += "_" * (hasattr(builtins, name) or name in spelling.__globals__)
        else:
            name = spelling.__name__
        self._define(name, spelling)
        return f"{name}({', '.join([*([first] if first else []), *arguments])})"

    def program(
        self, name: str, program: Program, names: Sequence[str], constant: Spelling | None = None
    ) -> Iterator[str]:
        """The lines of a function that returns a list. `names` are those of all operands."""
        pairs = list(zip(names, program.operands, strict=True))
        parameters = (each for each, operand in pairs if not isinstance(operand, Constant))
        yield f"def {name}({', '.join(parameters)}):"
        operands = [
            self.call(constant, "constant", [each])
            if constant and isinstance(operand, Constant) and not operand.weak
            else each
            for each, operand in pairs
        ]
        lines: list[str] = []
        outputs = program.evaluate(operands, lambda node, values: self._node(node, values, lines))
        yield from (f"    {line}" for line in [*lines, f"return [{', '.join(outputs)}]"])

    def _node(self, node: Node, operands: Sequence[str], lines: list[str]) -> list[str]:
        keywords = []
        for key, value in node.attributes.items():
            if isinstance(value, Program):
                body = f"{key}{next(self._numbers)}"
                lines += self.program(body, value, [f"a{next(self._numbers)}" for _ in value.operands])
            keywords.append(f"{key}={body if isinstance(value, Program) else source_of(value)}")
        results = [f"v{next(self._numbers)}" for _ in node.types]
        call = self.call(self._spellings.spelling(node.op.name), node.op.name, [*operands, *keywords])
        lines.append(f"{', '.join(results)}{',' * (node.op.several and len(results) == 1)} = {call}")
        return results

    def _import(self, name: str, module: ModuleType) -> None:
        self.imports.add(f"import {module.__name__}" + f" as {name}" * (name != module.__name__))

    def _define(self, name: str, function: FunctionType) -> None:
        if name in self.definitions:
            return
        self.definitions[name] = ""
        definition = _definition(name, function)
        local = {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}
        for used in dict.fromkeys(node.id for node in ast.walk(definition) if isinstance(node, ast.Name)):
            if used in local or used not in function.__globals__:
                continue
            if isinstance(value := function.__globals__[used], ModuleType):
                self._import(used, value)
            elif isinstance(value, FunctionType):
                self._define(used, value)
            else:
                self.definitions[used] = f"{used} = {source_of(value)}"
        del self.definitions[name]
        self.definitions[name] = ast.unparse(definition)


@cache
def _functions_in(module: ModuleType) -> dict[int, ast.FunctionDef | ast.Lambda]:
    """By line, the outermost one that starts there."""
    nodes = [
        node
        for node in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
    ]
    return {node.lineno: node for node in reversed(nodes)}


def _definition(name: str, function: FunctionType) -> ast.FunctionDef:
    """As a `def` without type annotations."""
    found = copy.deepcopy(_functions_in(inspect.getmodule(function))[function.__code__.co_firstlineno])
    body: list[ast.stmt] = found.body if isinstance(found, ast.FunctionDef) else [ast.Return(found.body)]
    definition = ast.FunctionDef(name, found.args, body, [], None, None, [], lineno=0)
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return definition
