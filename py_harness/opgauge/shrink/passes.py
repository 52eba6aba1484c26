"""The ways to make an example simpler. Each pass yields attempts, the boldest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from opgauge.dtypes import Array, dtype_of
from opgauge.numerics.rounding import as_dtype
from opgauge.oracle.results import right_results
from opgauge.program import Constant, Node, Parameter, Program
from opgauge.shrink.bodies import simpler_bodies
from opgauge.shrink.editing import on_operands, operand_numbers, pruned, results_of
from opgauge.shrink.example import Example, Witness
from opgauge.table.layout import Draw, Made
from opgauge.table.record import Attributes, Elementwise, Lanes, Lanewise, Op
from opgauge.table.registry import OPS
from opgauge.table.structured import Derivative

# An attempt is made only when it is wanted, and raises ValueError if it is no valid program.
type Attempts = Iterator[Callable[[], Example]]
type Pass = Callable[[Witness], Attempts]

# Every length to past the widest vector, since a tail loop may differ from the body.
LENGTHS = (*range(1, 68), *(2**power for power in range(7, 17)))
_SHORT_AXIS = 64
# By the number of operands.
_PLAINEST_ELEMENTWISE = {1: ("negative", "abs", "exp"), 2: ("add", "subtract", "multiply", "maximum", "less")}
_PLAINEST_LANEWISE = ("sum", "max", "cumsum")


def is_elementwise(program: Program) -> bool:
    return all(isinstance(node.op, Elementwise | Derivative) for node in program.all_nodes())


def fewer_outputs(witness: Witness) -> Attempts:
    """One alone, the wrong one first. Then all but a half, and all but one."""
    example, outputs = witness.example, witness.example.program.outputs
    for output in sorted(outputs, key=lambda each: each != outputs[witness.output]):
        yield partial(pruned, example, [output])
    if (count := len(outputs)) > 2:
        for dropped in (outputs[: count // 2], outputs[count // 2 :], *([each] for each in outputs)):
            yield partial(pruned, example, [each for each in outputs if each not in dropped])


def fewer_nodes(witness: Witness) -> Attempts:
    """Ends at an earlier value, starts from a later one, or steps over a node."""
    example, program = witness.example, witness.example.program
    inner = [value for value, node in results_of(program) if value not in program.outputs]
    for value in inner:
        yield partial(pruned, example, [value])
    for value in reversed(inner):
        yield partial(_starting_from, example, value)
    for value, node in results_of(program):
        for operand in node.operands:
            if program.types[operand] == program.types[value]:
                yield partial(pruned, example, program.outputs, {value: operand})


def _starting_from(example: Example, value: int) -> Example:
    before = pruned(example, [value])
    (right,) = right_results(before.program, [operand[None] for operand in before.operands])
    return pruned(example, example.program.outputs, given={value: right[0, ...]})


def plainer_ops(witness: Witness) -> Attempts:
    """In a program of several ops, the plainest op in place of one that acts on each element or lane."""
    program = witness.example.program
    for node in program.nodes if len(program.nodes) > 1 else ():
        for stand_in in stand_ins(node):
            yield partial(_with_op, witness.example, node, stand_in)


def stand_ins(node: Node) -> list[Op]:
    """The plainest first, as far as the node's own op."""
    if isinstance(node.op, Elementwise) and not node.attributes:
        names = _PLAINEST_ELEMENTWISE.get(len(node.operands), ())
    else:
        names = _PLAINEST_LANEWISE if isinstance(node.op, Lanewise) else ()
    return [OPS[name] for name in takewhile(lambda name: name != node.op.name, names)]


def _with_op(example: Example, node: Node, op: Op) -> Example:
    operands = [example.program.types[operand] for operand in node.operands]
    if {each.dtype for each in operands} != {operands[0].dtype} or operands[0].dtype not in op.dtypes:
        raise ValueError("the op takes other dtypes")
    if node.attributes.keys() - {"axis"} or tuple(op.types(operands, node.attributes)) != node.types:
        raise ValueError("the op gives other types")
    steps = tuple(replace(node, op=op) if step is node else step for step in example.program.steps)
    return replace(example, program=replace(example.program, steps=steps))


def one_element(witness: Witness) -> Attempts:
    """The wrong element's operands as scalars, then as ever longer vectors. A scalar stays one."""
    example, operands = witness.example, witness.example.operands
    if witness.index is None or not is_elementwise(example.program):
        return
    stretched = np.broadcast_arrays(*operands)
    if len(witness.index) != stretched[0].ndim:
        return
    elements = [np.asarray(operand[witness.index]) for operand in stretched]
    yield partial(on_operands, example, elements)
    for length in (each for each in LENGTHS if each <= stretched[0].size):
        vectors = [
            np.full(length, x) if whole.ndim else x for x, whole in zip(elements, operands, strict=True)
        ]
        yield partial(on_operands, example, vectors)
    yield partial(
        on_operands, example, [np.full(whole.shape, x) for x, whole in zip(elements, operands, strict=True)]
    )


def one_lane(witness: Witness) -> Attempts:
    """The lane of the wrong result as a vector, then alone in its array, then in place of every lane."""
    example, program = witness.example, witness.example.program
    steps = [node for node in program.all_nodes() if not isinstance(node.op, Derivative)]
    if witness.index is None or len(steps) > 1 or not isinstance(program.op, Lanewise):
        return
    lanes, operands = (
        Lanes.along(program.operands[0].shape, program.last.attributes.get("axis", -1)),
        example.operands,
    )
    across = [
        at
        for axis, at in enumerate(witness.index)
        if len(witness.index) < len(lanes.shape) or axis not in lanes.axes
    ]
    alone = []
    for operand in operands:
        where = [slice(at, at + 1) for at in across]
        # The tangent of a reduction's gradient has no axis along the lane.
        for axis in sorted(lanes.axes) if operand.ndim == len(lanes.shape) else ():
            where.insert(axis, slice(None))
        alone.append(operand[tuple(where)])
    vectors = [each.ravel() if each.ndim == len(lanes.shape) else each.reshape(()) for each in alone]
    yield partial(
        on_operands,
        example,
        vectors,
        lambda node: {k: 0 if k == "axis" else v for k, v in node.attributes.items()},
    )
    yield partial(on_operands, example, alone)
    yield partial(
        on_operands,
        example,
        [np.broadcast_to(x, whole.shape) for x, whole in zip(alone, operands, strict=True)],
    )


def plainer_attributes(witness: Witness) -> Attempts:
    example = witness.example
    for target in example.program.all_nodes():
        for attributes in target.op.simpler(target.attributes) if isinstance(target.op, Op) else ():
            edit = partial(_with_attributes, target, attributes)
            yield partial(on_operands, example, example.operands, edit)


def _with_attributes(target: Node, attributes: Attributes, node: Node) -> Attributes:
    return attributes if node is target else node.attributes


def shorter_axes(witness: Witness) -> Attempts:
    """Less all but one element of some axis, then less a half, a quarter, and so on.

    Axes of one length are cut together, with the attributes that hold that length, which keeps most
    programs valid. Then each axis is cut by itself.
    """
    example, operands = witness.example, witness.example.operands
    axes = [(at, axis) for at, x in enumerate(operands) for axis, length in enumerate(x.shape) if length > 1]
    lengths = sorted({operands[at].shape[axis] for at, axis in axes}, reverse=True)
    together = [[(at, axis) for at, axis in axes if operands[at].shape[axis] == length] for length in lengths]
    groups = together + [[each] for group in together if len(group) > 1 for each in group]
    for pieces in (1, 2, 4, 8, 16, 32):
        for group in groups if pieces <= 4 else together:
            length = operands[group[0][0]].shape[group[0][1]]
            if length <= pieces // 2:
                continue
            everything = np.arange(length)
            cuts = [everything[1:]] if pieces == 1 else np.array_split(everything, min(pieces, length))[::-1]
            # On a long axis the length mostly decides, and then one fine cut says as much as the next.
            for cut in [cuts[0], cuts[-1]] if pieces > 4 and length > _SHORT_AXIS else cuts:
                yield partial(_cut, example, group, np.delete(everything, cut), length)


def _cut(example: Example, axes: Sequence[tuple[int, int]], kept: Array, length: int) -> Example:
    values = list(example.operands)
    for at, axis in axes:
        values[at] = np.take(values[at], kept, axis)

    def shortened(value: Any) -> Any:
        return (
            tuple(map(shortened, value))
            if isinstance(value, tuple)
            else kept.size
            if value == length
            else value
        )

    def edit(node: Node) -> Attributes:
        names = node.op.samples.lengths if isinstance(node.op, Op) and node.op.samples else ()
        return {name: shortened(value) if name in names else value for name, value in node.attributes.items()}

    return on_operands(example, values, edit)


def plainer_operands(witness: Witness) -> Attempts:
    """A parameter for a constant, and ones or a count in place of an array's values."""
    example, program = witness.example, witness.example.program
    numbers = operand_numbers(program)
    made = _made_operands(program)
    for at, operand in enumerate(program.operands):
        if isinstance(operand, Constant) and not operand.weak and len(list(program.all_nodes())) > 1:
            yield partial(_as_parameter, example, operand)
        value = example.operands[at]
        for plain in plain_values(value) if value.size > 1 and numbers[at] not in made else ():
            yield partial(on_operands, example, [*example.operands[:at], plain, *example.operands[at + 1 :]])


def _made_operands(program: Program) -> set[int]:
    """The values that must keep a property which their op's record gave them, such as being symmetric."""
    made = set()
    for node in program.nodes:
        if node.op.is_transform:
            body = node.attributes["body"]
            numbers = operand_numbers(body)
            made |= {
                value for value, at in zip(node.operands, numbers, strict=False) if at in _made_operands(body)
            }
        elif isinstance(node.op, Op) and (samples := node.op.samples):
            d = Draw(np.random.default_rng(0), node.op.dtypes[0], samples.variants[0], (4,))
            operands = samples.sampler(d, (4,) * max(samples.ranks)).operands
            pairs = zip(node.operands, operands, strict=False)
            made |= {value for value, each in pairs if isinstance(each, Made) and each.dtype is None}
    return made


def plain_values(like: Array) -> list[Array]:
    counting = (np.arange(like.size) % 100).reshape(like.shape)
    return [as_dtype(each, dtype_of(like)) for each in (np.ones(like.shape, int), counting)]


def _as_parameter(example: Example, constant: Constant) -> Example:
    steps = tuple(Parameter.like(step.value) if step is constant else step for step in example.program.steps)
    pairs = zip(example.program.operands, example.operands, strict=True)
    arguments = [value for operand, value in pairs if operand is constant or isinstance(operand, Parameter)]
    return Example(replace(example.program, steps=steps), arguments, example.expects)


FEWER_OPS: Sequence[Pass] = (fewer_outputs, fewer_nodes, simpler_bodies, plainer_ops)
PASSES: Sequence[Pass] = (
    *FEWER_OPS,
    one_element,
    one_lane,
    plainer_attributes,
    shorter_axes,
    plainer_operands,
)
