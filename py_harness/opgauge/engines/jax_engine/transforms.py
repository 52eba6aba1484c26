"""How JAX spells gradients, vmap, sharding and the collectives."""

from typing import Any

import jax
import numpy as np
from jax import lax

from opgauge.engines.spelling import Spelling
from opgauge.table.transforms import DEVICES

_RING = [(device, (device + 1) % DEVICES) for device in range(DEVICES)]


def _of_one(body: Any, operands: Any, operand: int) -> Any:
    return lambda varied: body(*operands[:operand], varied, *operands[operand + 1 : -1])[0]


def _reverse(*operands: Any, body: Any, operand: int) -> Any:
    return jax.vjp(_of_one(body, operands, operand), operands[operand])[1](operands[-1])[0]


def _forward(*operands: Any, body: Any, operand: int) -> Any:
    return jax.jvp(_of_one(body, operands, operand), [operands[operand]], [operands[-1]])[1]


def _mesh() -> Any:
    default = jax.config.jax_default_device
    devices = jax.devices(default and default.platform)[:DEVICES]
    if len(devices) < DEVICES:
        raise NotImplementedError(f"it takes {DEVICES} devices")
    return jax.sharding.Mesh(np.array(devices), ["d"])


def _split(x: Any, axis: int | None) -> Any:
    spec = jax.P() if axis is None else jax.P(*[None] * axis, "d")
    return lax.with_sharding_constraint(x, jax.NamedSharding(_mesh(), spec))


def _sharded(*operands: Any, body: Any, axes: Any) -> Any:
    results = body(*map(_split, operands, axes))
    return [_split(result, axes[0] if result.shape == operands[0].shape else None) for result in results]


def _on_each_device(collective: Any, x: Any) -> Any:
    def local(piece: Any) -> Any:
        return collective(piece[0])[None]

    return jax.shard_map(local, mesh=_mesh(), in_specs=jax.P("d"), out_specs=jax.P("d"))(x)


TABLE: dict[str, Spelling] = {
    "all_gather": lambda x: _on_each_device(lambda piece: lax.all_gather(piece, "d"), x),
    "all_reduce": lambda x: _on_each_device(lambda piece: lax.psum(piece, "d"), x),
    "all_to_all": lambda x: _on_each_device(lambda piece: lax.all_to_all(piece, "d", 0, 0), x),
    "collective_permute": lambda x: _on_each_device(lambda piece: lax.ppermute(piece, "d", _RING), x),
    "forward": _forward,
    "reduce_scatter": lambda x: _on_each_device(lambda piece: lax.psum_scatter(piece, "d"), x),
    "reverse": _reverse,
    "sharded": _sharded,
    "vmap": lambda *operands, body, axes: jax.vmap(body, axes)(*operands),
}
