"""The ops as JAX spells them. Any other goes by its name in jax.numpy or jax.scipy.special."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy import special

from opgauge.engines.spelling import Spelling, Spellings
from opgauge.table.activations import LEAKY_SLOPE
from opgauge.table.transforms import DEVICES

# What JAX documents for a product at the default precision, by backend.
MEANINGS: dict[str, dict[str, str]] = {
    "cpu": {},
    "gpu": {"dot_general": "tensorfloat32 by default"},
    "tpu": {"dot_general": "bfloat16 by default"},
}


def _truncate_divide(x: Any, y: Any) -> Any:
    if not jnp.issubdtype(x.dtype, jnp.integer):
        raise NotImplementedError("JAX truncates the quotient of integers only")
    return lax.div(*jnp.broadcast_arrays(x, y))


def _unwidened(x: Any) -> Any:
    """The table's sums and products of integers wrap around. For floats, users name no dtype."""
    return x.dtype if jnp.issubdtype(x.dtype, jnp.integer) else None


def _pad(x: Any, fill: Any = 0, *, pad_width: Any) -> Any:
    return jnp.pad(x, pad_width, constant_values=fill)


def _of_one(body: Any, operands: Any, operand: int) -> Any:
    return lambda varied: body(*operands[:operand], varied, *operands[operand + 1 : -1])[0]


def _reverse(*operands: Any, body: Any, operand: int) -> Any:
    return jax.vjp(_of_one(body, operands, operand), operands[operand])[1](operands[-1])[0]


def _forward(*operands: Any, body: Any, operand: int) -> Any:
    return jax.jvp(_of_one(body, operands, operand), [operands[operand]], [operands[-1]])[1]


def mesh() -> Any:
    default = jax.config.jax_default_device
    return jax.sharding.Mesh(np.array(jax.devices(default and default.platform)[:DEVICES]), ["d"])


def _split(x: Any, axis: int | None) -> Any:
    spec = jax.P() if axis is None else jax.P(*[None] * axis, "d")
    return lax.with_sharding_constraint(x, jax.NamedSharding(mesh(), spec))


def _sharded(*operands: Any, body: Any, axes: Any) -> Any:
    results = body(*map(_split, operands, axes))
    return [_split(result, axes[0] if result.shape == operands[0].shape else None) for result in results]


_TABLE: dict[str, Spelling] = {
    **{name: f"jax.nn.{name}" for name in ("relu", "relu6", "elu", "selu", "softplus", "silu", "mish")},
    "argsort": lambda x, axis: jnp.argsort(x, axis=axis, stable=True),
    "astype": lambda x, dtype: jnp.astype(x, dtype),
    "complex": lambda x, y: lax.complex(*jnp.broadcast_arrays(x, y)),
    "concatenate": lambda *arrays, axis: jnp.concatenate(arrays, axis),
    "cumprod": lambda x, axis: jnp.cumprod(x, axis, dtype=_unwidened(x)),
    "cumsum": lambda x, axis: jnp.cumsum(x, axis, dtype=_unwidened(x)),
    "expit": "jax.nn.sigmoid",
    "forward": _forward,
    "gelu": lambda x: jax.nn.gelu(x, approximate=False),
    "leaky_relu": lambda x: jax.nn.leaky_relu(x, LEAKY_SLOPE),
    "log_expit": "jax.nn.log_sigmoid",
    "matmul": lambda x, y: jnp.matmul(x, y, precision="highest"),
    "modf": lambda x: jnp.modf(x)[0],
    "pad": _pad,
    "polygamma": lambda n, x: lax.polygamma(*jnp.broadcast_arrays(n, x)),
    "prod": lambda x, axis: jnp.prod(x, axis, dtype=_unwidened(x)),
    "reverse": _reverse,
    "rsqrt": "lax.rsqrt",
    "select_n": "lax.select_n",
    "sharded": _sharded,
    "softmax": "jax.nn.softmax",
    "softsign": "jax.nn.soft_sign",
    "stack": lambda *arrays, axis: jnp.stack(arrays, axis),
    "sum": lambda x, axis: jnp.sum(x, axis, dtype=_unwidened(x)),
    "top_k": "lax.top_k",
    "truncate_divide": _truncate_divide,
    "vmap": lambda *operands, body, axes: jax.vmap(body, axes)(*operands),
}


def _find(name: str) -> Spelling | None:
    if name in _TABLE:
        return _TABLE[name]
    return f"jnp.{name}" if hasattr(jnp, name) else f"special.{name}" if hasattr(special, name) else None


SPELLINGS = Spellings("jax.numpy", {"jax": jax, "jnp": jnp, "lax": lax, "special": special}, _find)
