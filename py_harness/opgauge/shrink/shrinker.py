"""Applies the passes until none finds a simpler example that still fails."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from opgauge.dtypes import Array
from opgauge.program import Constant, Program
from opgauge.program.storing import to_data
from opgauge.shrink.example import Example, Witness
from opgauge.shrink.passes import PASSES, Pass, plain_values, stand_ins
from opgauge.table.record import Op


def complexity(example: Example) -> tuple[int, ...]:
    """The one order of simplicity."""
    program, operands = example.program, example.operands
    nodes = list(program.all_nodes())
    return (
        len(nodes),
        len(program.outputs),
        sum(len(stand_ins(node)) for node in program.nodes) if len(program.nodes) > 1 else 0,
        sum(operand.size for operand in operands),
        sum(operand.ndim for operand in operands),
        sum(len(list(node.op.simpler(node.attributes))) for node in nodes if isinstance(node.op, Op)),
        sum(isinstance(operand, Constant) for operand in program.operands),
        sum(map(_variety, operands)),
    )


def _variety(values: Array) -> int:
    bits = values.tobytes()
    ones, counting = (plain.tobytes() for plain in plain_values(values))
    return 0 if bits == ones else 1 if bits in (counting, bits[: values.itemsize] * values.size) else 2


def _digest(program: Program, arguments: list[Array]) -> bytes:
    return hashlib.sha256(
        b"".join([json.dumps(to_data(program)).encode(), *(x.tobytes() for x in arguments)])
    ).digest()


def shrink(
    witness: Witness,
    attempt: Callable[[Example], Witness | None],
    may_go_on: Callable[[], bool],
    passes: Sequence[Pass] = PASSES,
) -> Witness:
    """`attempt` runs an example, and gives a witness if it shows the same fault."""
    tried: set[bytes] = set()

    def simpler(than: Witness) -> Iterator[Example]:
        bound = complexity(than.example)
        for make in (make for each in passes for make in each(than)):
            if not may_go_on():
                return
            try:
                with np.errstate(all="ignore"):
                    example = make()
            except (ValueError, IndexError):
                continue
            if (
                complexity(example) < bound
                and (digest := _digest(example.program, list(example.arguments))) not in tried
            ):
                tried.add(digest)
                yield example

    while better := next(filter(None, map(attempt, simpler(witness))), None):
        witness = better
    return witness
