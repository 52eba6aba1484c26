"""From calls to StableHLO, through JAX."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from opgauge.cases.call import Call
from opgauge.engines.base import joined_function
from opgauge.engines.refusals import Refusal, is_refusal
from opgauge.engines.spelling import Function, Unsupported

_REFUSALS = (
    Refusal("NotImplementedError", ""),
    Refusal("JaxRuntimeError", r"UNIMPLEMENTED: "),
    Refusal("JaxRuntimeError", r"INVALID_ARGUMENT: \w+ only supports .* element types"),
    Refusal("JaxRuntimeError", r"INVALID_ARGUMENT: Unsupported (\w+ )?(d?type|element)"),
    Refusal("TypeError", r"\w+ does not accept dtype "),
    Refusal("TypeError", r"\w+\.dtype=\w+ is not supported"),
    Refusal("TypeError", r"Unsupported (input )?dtype"),
)


def is_jax_refusal(error: Exception) -> bool:
    return isinstance(error, Unsupported) or is_refusal(error, _REFUSALS)


def configure(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Sets those that this version of JAX has, and gives their earlier values."""
    earlier = {name: jax.config.values[name] for name in settings if name in jax.config.values}
    for name in earlier:
        jax.config.update(name, settings[name])
    return earlier


def traceable(call: Call, function: Function) -> Function:
    """The call as a JAX function of its run-time operands."""

    def apply(*arguments: Any) -> Any:
        for argument, parameter in zip(arguments, call.parameters, strict=True):
            if argument.dtype != parameter.dtype.numpy:
                raise Unsupported(f"JAX turns {parameter.dtype} into {argument.dtype} here")
        return function(*call.bind(arguments, jnp.asarray))

    return apply


def lowered(
    calls: Sequence[Call],
    spelling_for: Callable[[Call], Callable[[str], Function]],
    platform: str | None = None,
) -> Any:
    """One module, whose `main` takes all the calls' parameters and gives all their outputs."""
    main = joined_function(calls, [traceable(call, call.function(spelling_for(call))) for call in calls])
    shapes = [
        jax.ShapeDtypeStruct(each.shape, each.dtype.numpy) for call in calls for each in call.parameters
    ]
    with warnings.catch_warnings(action="ignore"):
        traced = jax.jit(main, keep_unused=True).trace(*shapes)
        return traced.lower(lowering_platforms=platform and (platform,))
