"""Kernels of your own: opgauge run --kernels examples/kernels.py --json results.json"""

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl

from opgauge.testing.kernels import Kernel


def pallas_gelu(x):
    def body(x_ref, y_ref):
        v = x_ref[...]
        y_ref[...] = 0.5 * v * (1 + jnp.tanh(0.7978845608 * (v + 0.044715 * v**3)))

    return pl.pallas_call(body, out_shape=jax.ShapeDtypeStruct(x.shape, x.dtype), interpret=True)(x)


def rms_norm(x, weight):
    wide = x.astype(jnp.float32)
    return (wide * jax.lax.rsqrt(jnp.mean(wide * wide, -1, keepdims=True) + 1e-6)).astype(x.dtype) * weight


def rms_norm_reference(x, weight):
    return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + 1e-6) * weight


GELU = Kernel(pallas_gelu, "gelu", shapes=[(8, 128)], domain=(-10, 10), rtol=1e-3, atol=1e-3)
RMS_NORM = Kernel(rms_norm, rms_norm_reference, dtypes=["float32", "bfloat16"], shapes=[[(4, 512), (512,)]])
