"""Makes up a module's inputs."""

import math
from collections.abc import Iterator

import numpy as np

from opgauge.dtypes import Array
from opgauge.models.meaning.folds import combiner_of, identity_of
from opgauge.models.meaning.outcomes import narrow
from opgauge.models.steps import Block, Value, leaves
from opgauge.program import Type

# Small integers make loop counts that end, and indices that are mostly in range.
_INTEGERS = (0, 8)
# After the normal distribution come ranges for modules in which that makes NaN, by a logarithm or an arccosh.
_OTHER_RANGES = ((0.1, 0.9), (1.1, 2.0))


def _origin(block: Block, value: Value) -> Value:
    while (maker := block.makers.get(value)) and maker.meaning in ("convert", "reshape", "transpose"):
        value = maker.operands[0]
    return value


def _scales(block: Block) -> dict[Value, float]:
    """Weights are scaled as a network's are at the start, or a deep one would overflow."""
    scales = {}
    for step in reversed(block.steps):
        if step.meaning in ("dot", "dot_general", "convolution"):
            weights, numbers = step.operands[1], step.attributes.get("dot_dimension_numbers")
            (of,) = leaves(weights.type)
            terms = math.prod(
                of.shape[axis] for axis in (numbers.rhs_contracting_dimensions if numbers else [0])
            )
            if step.meaning == "convolution":
                features = of.shape[step.attributes["dimension_numbers"].kernel_output_feature_dimension]
                terms = weights.size // max(features, 1)
            scales[_origin(block, weights)] = 1 / math.sqrt(max(terms, 1))
        elif step.meaning == "while":
            inner = _scales(step.regions[1])
            carried = dict(zip(step.regions[1].parameters, step.operands, strict=True))
            scales |= {_origin(block, carried.get(value, value)): scale for value, scale in inner.items()}
    return scales


def _identities(block: Block) -> dict[Value, float]:
    """A reduction from any other initial value is left open."""
    return {
        _origin(block, step.operands[1]): identity_of(combiner, step.dtype)
        for step in block.steps
        if step.meaning != "scatter" and (combiner := combiner_of(step))
    }


def seeded_inputs(block: Block, seed: int) -> Iterator[list[Array]]:
    """Sets of flat arguments, the most usual first."""
    scales, identities = _scales(block), _identities(block)
    for ends in (None, *_OTHER_RANGES):
        generator = np.random.default_rng(seed)
        yield [
            narrow(np.full(of.shape, identities[value]), of.dtype)
            if value in identities
            else _drawn(generator, of, ends, scales.get(value, 1.0))
            for value in block.parameters
            for of in leaves(value.type)
        ]


def _drawn(generator: np.random.Generator, of: Type, ends: tuple[float, float] | None, scale: float) -> Array:
    if not of.dtype.is_inexact:
        low, high = (0, 2) if of.dtype.kind == "bool" else _INTEGERS
        return narrow(np.asarray(generator.integers(low, high, of.shape)), of.dtype)
    shape = (*of.shape, 2) if of.dtype.is_complex else of.shape
    values = np.asarray(generator.uniform(*ends, shape) if ends else generator.standard_normal(shape))
    values *= scale
    return narrow(values.view(np.complex128).reshape(of.shape) if of.dtype.is_complex else values, of.dtype)
