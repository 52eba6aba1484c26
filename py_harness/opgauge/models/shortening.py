"""Smaller versions of a piece whose ops all work element by element."""

import math
from collections.abc import Iterator, Sequence

from opgauge.dtypes import Array
from opgauge.errors import UsageError
from opgauge.models.meaning.elementwise import is_elementwise
from opgauge.models.module import Module
from opgauge.models.narrowing import constant_steps
from opgauge.models.steps import types_of

# A lone element and a vector's body are different code.
_LENGTHS = (1, 16, 256)


def shortened(module: Module, inputs: Sequence[Array], place: int) -> Iterator[tuple[Module, list[Array]]]:
    """Each has only the elements from a flat place on, the shortest first."""
    shape, constants = types_of(module.main.outputs)[0].shape, constant_steps(module.main)
    if not all(is_elementwise(step) or step in constants for step in module.main.steps):
        return
    if any(each.shape not in ((), shape) for each in inputs):
        return
    size = math.prod(shape)
    for length in (each for each in _LENGTHS if each < size):
        text = module.text.replace(f"tensor<{'x'.join(map(str, shape))}x", f"tensor<{length}x")
        try:
            shorter = Module(text, module.name)
        except UsageError:  # It has a constant of the full size.
            return
        start = min(place, size - length)
        yield shorter, [each.reshape(-1)[start : start + length] if each.shape else each for each in inputs]
