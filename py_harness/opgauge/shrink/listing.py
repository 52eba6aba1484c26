"""An example as a few lines that a person can read."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from opgauge.dtypes import Array, dtype_of
from opgauge.program import Constant, Node, Program, Type
from opgauge.shrink.example import Witness
from opgauge.text import to_text

_MOST_SHOWN = 16


def listing(witness: Witness) -> list[str]:
    """The parameters, then the ops. A constant stands where it is used."""
    program, lines, operands = witness.example.program, [], []
    names = (f"x{number}" for number in count())
    for operand, value in zip(program.operands, witness.example.operands, strict=True):
        if isinstance(operand, Constant) and not value.ndim:
            operands.append(to_text(value))
            continue
        operands.append(name := next(names))
        kind = "constant " * isinstance(operand, Constant)
        lines.append(f"{name}: {kind}{Type(value.shape, dtype_of(value))} = {_values(value)}")
    return lines + _steps(program, operands, (f"v{number}" for number in count()))


def _steps(program: Program, operands: Sequence[str], names: Iterator[str]) -> list[str]:
    lines: list[str] = []

    def apply(node: Node, values: list[str]) -> list[str]:
        for name, body in node.bodies.items():
            parameters = [next(names) for _ in body.operands]
            lines.append(f"def {name}({', '.join(parameters)}):")
            lines.extend(f"  {line}" for line in _steps(body, parameters, names))
        attributes = (f"{name}={name if name in node.bodies else x}" for name, x in node.attributes.items())
        results = [next(names) for _ in node.types]
        lines.append(f"{', '.join(results)} = {node.op.name}({', '.join([*values, *attributes])})")
        return results

    outputs = program.evaluate(operands, apply)
    return [*lines, f"return {', '.join(outputs)}"]


def _values(values: Array) -> str:
    flat = np.ravel(values)
    if flat.size > 1 and flat.tobytes() == flat[:1].tobytes() * flat.size:
        return f"all {to_text(flat[0])}"
    if flat.size > _MOST_SHOWN:
        return f"{to_text(flat[:4]).removesuffix(']')}, ...]"
    return to_text(values)
