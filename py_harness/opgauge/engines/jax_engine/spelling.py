"""The ops as JAX spells them. Any other goes by its name in jax.numpy or jax.scipy.special."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy import special

from opgauge.engines.jax_engine import structured, transforms
from opgauge.engines.spelling import Spelling, Spellings
from opgauge.table.activations import LEAKY_SLOPE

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


_TABLE: dict[str, Spelling] = {
    **structured.TABLE,
    **transforms.TABLE,
    **{name: f"jax.nn.{name}" for name in ("relu", "relu6", "elu", "selu", "softplus", "silu", "mish")},
    "argsort": lambda x, axis: jnp.argsort(x, axis=axis, stable=True),
    "astype": lambda x, dtype: jnp.astype(x, dtype),
    "complex": lambda x, y: lax.complex(*jnp.broadcast_arrays(x, y)),
    "count_leading_zeros": "lax.clz",
    "cumlogsumexp": lambda x, axis: lax.cumlogsumexp(x, axis % x.ndim if axis < 0 else axis),
    "cummax": lambda x, axis: lax.cummax(x, axis % x.ndim if axis < 0 else axis),
    "cumprod": lambda x, axis: jnp.cumprod(x, axis, dtype=_unwidened(x)),
    "cumsum": lambda x, axis: jnp.cumsum(x, axis, dtype=_unwidened(x)),
    "expit": "jax.nn.sigmoid",
    "gelu": lambda x: jax.nn.gelu(x, approximate=False),
    "leaky_relu": lambda x: jax.nn.leaky_relu(x, LEAKY_SLOPE),
    "log_expit": "jax.nn.log_sigmoid",
    "log_softmax": "jax.nn.log_softmax",
    "modf": lambda x: jnp.modf(x)[0],
    "norm": "jnp.linalg.vector_norm",
    "polygamma": lambda n, x: lax.polygamma(*jnp.broadcast_arrays(n, x)),
    "prod": lambda x, axis: jnp.prod(x, axis, dtype=_unwidened(x)),
    "rsqrt": "lax.rsqrt",
    "select_n": "lax.select_n",
    "softmax": "jax.nn.softmax",
    "softsign": "jax.nn.soft_sign",
    "sum": lambda x, axis: jnp.sum(x, axis, dtype=_unwidened(x)),
    "top_k": "lax.top_k",
    "truncate_divide": _truncate_divide,
}


def _find(name: str) -> Spelling | None:
    if name in _TABLE:
        return _TABLE[name]
    return f"jnp.{name}" if hasattr(jnp, name) else f"special.{name}" if hasattr(special, name) else None


SPELLINGS = Spellings("jax.numpy", {"jax": jax, "jnp": jnp, "lax": lax, "special": special}, _find)
