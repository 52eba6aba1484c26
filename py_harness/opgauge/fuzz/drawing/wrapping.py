"""Puts a gradient, vmap or sharding around all of a draft. The new draft can then grow on."""

import numpy as np

from opgauge.fuzz.drawing import inputs
from opgauge.fuzz.drawing.draft import Draft
from opgauge.fuzz.drawing.inputs import Source
from opgauge.program import Parameter, Program
from opgauge.table import transforms
from opgauge.table.record import Attributes, Mode, Op

_MOST_VARIED = 6


def wrapped(rng: np.random.Generator, inner: Draft, transform: str) -> Draft:
    """Raises ValueError if the draft does not suit the transform."""
    if not inner.producers:
        raise ValueError("there is nothing to transform")
    if transform == "vmap":
        return _mapped(rng, inner)
    if transform == "sharded":
        return _sharded(rng, inner)
    return _differentiated(rng, inner, "reverse" if transform == "reverse" else "forward")


def _around(inner: Draft, op: Op, sources: list[Source], attributes: Attributes) -> Draft:
    outer = Draft(list(inner.families), inner.scale, inner.meanings, kinds=inner.kinds, pairs=inner.pairs)
    outer.add(op, sources, attributes)
    return outer


def _differentiated(rng: np.random.Generator, inner: Draft, mode: Mode) -> Draft:
    sources, output = list(inner.sources.values()), max(inner.producers)
    body = transforms.as_body(inner.program([output]))
    varied = [
        at
        for at in _operands_behind(body)
        if isinstance(operand := sources[at].operand, Parameter)
        and operand.dtype.kind == "float"
        and np.prod(operand.shape) <= _MOST_VARIED
    ]
    if not varied or inner.type_of(output).dtype.kind != "float":
        raise ValueError("there is no gradient")
    # The first operand has gone through the most ops.
    at = varied[0] if rng.random() < 0.7 else varied[rng.integers(len(varied))]
    like = body.output_types[0] if mode == "reverse" else body.parameters[at]
    tangent = inputs.parameter(rng, like)
    whole_tangent = Source(tangent.operand, lambda family: tangent.values(inputs.WHOLE))
    attributes = {"body": body, "operand": at}
    return _around(inner, transforms.DERIVATIVES[mode], [*sources, whole_tangent], attributes)


def _operands_behind(program: Program) -> list[int]:
    """Those that the first output depends on."""
    alone = [frozenset([at]) for at in range(len(program.operands))]
    (behind, *_) = program.evaluate(alone, lambda node, each: [frozenset().union(*each)] * len(node.types))
    return sorted(behind)


def _mapped(rng: np.random.Generator, inner: Draft) -> Draft:
    count, sources = int(rng.integers(1, 5)), list(inner.sources.values())
    parameters = [at for at, each in enumerate(sources) if isinstance(each.operand, Parameter)]
    if not parameters:
        raise ValueError("there is nothing to map over")
    axes: list[int | None] = [None] * len(sources)
    for at in [each for each in parameters if rng.random() < 0.5] or parameters[:1]:
        axes[at] = axis = int(rng.integers(len(sources[at].operand.shape) + 1))
        sources[at] = _batched(sources[at], axis, count)
    body = transforms.as_body(inner.program(inner.loose_ends))
    return _around(inner, transforms.VMAP, sources, {"body": body, "axes": tuple(axes)})


def _batched(source: Source, axis: int, count: int) -> Source:
    shape, dtype = source.operand.shape, source.operand.dtype
    return Source(
        Parameter((*shape[:axis], count, *shape[axis:]), dtype),
        lambda family: np.stack([source.values(family) for _ in range(count)], axis),
    )


def _sharded(rng: np.random.Generator, inner: Draft) -> Draft:
    sources = list(inner.sources.values())
    axes: list[int | None] = []
    for at, source in enumerate(sources):
        even = [axis for axis, size in enumerate(source.operand.shape) if size % transforms.DEVICES == 0]
        axes.append(int(rng.choice(even)) if even and (at == 0 or rng.random() < 0.5) else None)
    if all(axis is None for axis in axes):
        raise ValueError("no axis divides among the devices")
    body = transforms.as_body(inner.program(inner.loose_ends))
    return _around(inner, transforms.SHARDED, sources, {"body": body, "axes": tuple(axes)})
