"""Tells how long a counting loop will run, so that one past the limit is refused before it starts."""

from collections.abc import Mapping, Sequence
from typing import Any

from opgauge.models.steps import Block, Step, Value


class TooLong(Exception):
    def __init__(self, loop: Step) -> None:
        self.loop = loop


def _known(block: Block, value: Value, given: Mapping[Value, Any]) -> Any:
    maker = block.makers.get(value)
    return maker.attributes["value"] if maker and maker.meaning == "constant" else given.get(value)


def counted_trips(loop: Step, around: Mapping[Value, Any], state: Sequence[Any]) -> int:
    """For `for (i = start; i < end; i += stride)`. It gives 0 for any other loop."""
    condition, body = loop.regions
    test = condition.makers.get(condition.outputs[0])
    if not test or test.attributes.get("comparison_direction") != "LT" or not test.dtype.is_integer:
        return 0
    if test.operands[0] not in condition.parameters:
        return 0
    position = condition.parameters.index(test.operands[0])
    counter, advance = body.parameters[position], body.makers.get(body.outputs[position])
    if not advance or advance.meaning != "add" or advance.operands[0] is not counter:
        return 0
    unchanged = {
        parameter: value
        for parameter, value, before, after in zip(
            condition.parameters, state, body.parameters, body.outputs, strict=True
        )
        if before is after
    }
    end, stride = (
        _known(condition, test.operands[1], {**around, **unchanged}),
        _known(body, advance.operands[1], around),
    )
    if end is None or stride is None or stride <= 0:
        return 0
    return max(-((int(state[position]) - int(end)) // int(stride)), 0)
