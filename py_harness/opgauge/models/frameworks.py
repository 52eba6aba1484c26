"""A JAX function or a `tf.function`, and its arguments, as a module and flat inputs."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array


def is_tensorflows(function: Any) -> bool:
    return "tensorflow" in sys.modules and type(function).__module__.startswith("tensorflow.")


def from_jax(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], platform: str
) -> tuple[str, list[Array]]:
    """Arrays and floats are inputs. Any other leaf, such as an axis or a flag, stays a Python value."""
    import jax

    from opgauge.engines.jax_engine.lowering import configure

    leaves, tree = jax.tree.flatten((args, kwargs))
    dynamic = [
        at for at, leaf in enumerate(leaves) if hasattr(leaf, "dtype") or isinstance(leaf, float | complex)
    ]

    def flat(*inputs: Any) -> Any:
        given = dict(zip(dynamic, inputs, strict=True))
        args, kwargs = jax.tree.unflatten(tree, [given.get(at, leaf) for at, leaf in enumerate(leaves)])
        return jax.tree.map(_key_data, function(*args, **kwargs))

    def _key_data(leaf: Any) -> Any:
        is_key = hasattr(leaf, "dtype") and jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key)
        return jax.random.key_data(leaf) if is_key else leaf

    inputs = [leaves[at] for at in dynamic]
    # Otherwise JAX turns a large array that the function closes over into a parameter.
    earlier = configure({"jax_embedded_constants_max_bytes": 2**40})
    try:
        lowered = jax.jit(flat, keep_unused=True).trace(*inputs).lower(lowering_platforms=(platform,))
    finally:
        configure(earlier)
    arrays = (np.asarray(_key_data(each)) for each in inputs)
    return lowered.as_text(debug_info=True), [
        x.astype(jax.dtypes.canonicalize_dtype(x.dtype), copy=False) for x in arrays
    ]


def from_tensorflow(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[str, list[Array]]:
    """Variables become constants of the module, with the values that they have now."""
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    leaves = tf.nest.flatten((args, kwargs))
    dynamic = [at for at, leaf in enumerate(leaves) if hasattr(leaf, "shape") and hasattr(leaf, "dtype")]

    def flat(*inputs: Any) -> Any:
        given = dict(zip(dynamic, inputs, strict=True))
        filled = [given.get(at, leaf) for at, leaf in enumerate(leaves)]
        new_args, new_kwargs = tf.nest.pack_sequence_as((args, kwargs), filled)
        return [each for each in tf.nest.flatten(function(*new_args, **new_kwargs)) if each is not None]

    inputs = [np.asarray(leaves[at]) for at in dynamic]
    specs = [tf.TensorSpec(each.shape, each.dtype, f"input_{at}") for at, each in enumerate(inputs)]
    traced = tf.function(flat, autograph=False).get_concrete_function(*specs)
    frozen = (
        convert_variables_to_constants_v2(traced, lower_control_flow=False) if traced.variables else traced
    )
    compiled = tf.function(lambda *inputs: frozen(*inputs), autograph=False, jit_compile=True)
    return str(compiled.experimental_get_compiler_ir(*specs)(stage="hlo")), inputs
