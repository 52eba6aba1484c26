"""The oracle agrees with XLA on each kind of op, and notices when one element of its result is changed."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax

from opgauge.expectations import Expectations
from opgauge.models.frameworks import from_jax
from opgauge.models.judging import Request, judge_outputs
from opgauge.models.module import Module
from opgauge.models.progress import Progress

GENERATOR = np.random.default_rng(0)
X, Y = GENERATOR.standard_normal((2, 6, 7)).astype(np.float32)
IMAGES = GENERATOR.standard_normal((4, 6, 7, 5)).astype(np.float32)
I, J = GENERATOR.integers(-40, 40, (2, 6, 7), np.int32)  # noqa: E741
ROWS = np.array([5, 0, 5, 9, -8, 2], np.int32)
DEFINITE = X @ X.T + 6 * np.eye(6, dtype=np.float32)


def convolution(shape, *settings, **options):
    kernel = GENERATOR.standard_normal(shape).astype(np.float32)
    return lambda x: lax.conv_general_dilated(x, kernel, *settings, **options), IMAGES


def pooling_gradient(x):
    return jax.grad(lambda x: (lax.reduce_window(x, -np.inf, lax.max, (2, 3), (1, 2), "SAME") ** 2).sum())(x)


MODELS = {
    "bits": (
        lambda i, j: (i << j, i >> j, lax.shift_right_logical(i, j), lax.clz(i), lax.population_count(i)),
        I,
        J,
    ),
    "integer_division": (
        lambda i, j: (lax.div(i, j | 1), lax.rem(i, j | 1), jnp.sign(i) * abs(j), ~i ^ j),
        I,
        J,
    ),
    "rounding": (lambda x: (lax.round(x.round(1) * 5), jnp.rint(x), jnp.ceil(x), x.astype(jnp.int8)), X),
    "bitcast": (lambda x: (lax.bitcast_convert_type(x, jnp.uint8), lax.reduce_precision(x**7, 4, 3)), X),
    "complex": (lambda x, y: jnp.abs(jnp.exp(lax.complex(x, y)) * lax.complex(y, x).conj() + 1j), X, Y),
    "special": (lambda x: (lax.erf(x), lax.lgamma(x * x + 2), jax.nn.gelu(x, approximate=False)), X),
    "softmax": (lambda x: (jax.nn.softmax(x / 3), x / 3 - (x / 3).max(-1, keepdims=True)), X),
    "float8": (
        lambda x, y: x * y + ml_dtypes.float8_e4m3fn(1.5),
        *(each.astype(ml_dtypes.float8_e4m3fn) for each in (X, Y)),
    ),
    "movement": (lambda x: lax.pad(jnp.flip(x.T, 0)[1::2], 7.0, [(-1, 2, 1), (2, -3, 2)]).reshape(-1), X),
    "dynamic_slices": (
        lambda x, r: lax.dynamic_update_slice(x, lax.dynamic_slice(x, r[2:4], (2, 3)), r[4:]),
        X,
        ROWS,
    ),
    "gather": (lambda x, r, i: (x.at[r].get(mode="clip"), jnp.take_along_axis(x, i % 7, 1)), X, ROWS, I),
    "scatter": (
        lambda x, r, y: (x.at[r].add(y), x.at[r].min(y), x.at[r].mul(y), x.at[r[1:4]].set(y[:3])),
        X,
        ROWS,
        Y,
    ),
    "batched_scatter": (jax.vmap(lambda x, i: x.at[i].add(x)), X, I % 9),
    "dots": (
        lambda x, i: (jnp.einsum("abcd,ebcd->dae", x, x), i.astype(jnp.int8) @ i.T.astype(jnp.int8)),
        IMAGES,
        I,
    ),
    "convolution": convolution((3, 6, 2, 3), (2, 1), [(1, -1), (2, 0)], (1, 2), (2, 1)),
    "feature_groups": convolution((4, 3, 3, 3), (1, 1), "SAME", feature_group_count=2),
    "batch_groups": convolution((4, 6, 2, 2), (1, 1), "VALID", batch_group_count=2),
    "reductions": (
        lambda x, i: (x.prod(0), x.argmax(1), i.sum(), (x > 0).all(0), x.sum(), i.argmin(0)),
        X,
        I,
    ),
    "windows": (lambda x: (jnp.cumsum(x, 1), lax.cumlogsumexp(x, 0), lax.cummax(x, 1, reverse=True)), X),
    "pooling_gradient": (pooling_gradient, X),
    "sorting": (lambda x, i: (jnp.sort(x, 0), jnp.argsort(i % 3, 1, stable=True), lax.top_k(x, 3)), X, I),
    "fft": (lambda x: (jnp.fft.rfft2(x), jnp.fft.irfft(jnp.fft.fft(x, axis=0), 12)), X),
    "solving": (lambda a, b: jax.scipy.linalg.cho_solve((jnp.linalg.cholesky(a), True), b), DEFINITE, X),
    "branches": (
        lambda x, r: lax.switch(r[3], [jnp.sin, jnp.cos], lax.cond(r[0] > 0, jnp.exp, jnp.abs, x)),
        X,
        ROWS,
    ),
    "converging_loop": (
        lambda x: lax.while_loop(
            lambda r: (abs(r * r - x * x - 1) > 1e-5).any(), lambda r: (r + (x * x + 1) / r) / 2, x * x + 1
        ),
        X,
    ),
    "random_numbers": (lambda key: jax.random.normal(key, (9,)), jax.random.key(3)),
    "composite": (lambda x: lax.composite(lambda x: jnp.tanh(x) * x, "my.activation")(x + 1), X),
}


def changed(output):
    output = output.copy()
    flat = output.reshape(-1)
    flat[0] = not flat[0] if flat.dtype == bool else flat[0] * 2 + 3
    return output


@pytest.mark.parametrize("name", MODELS)
def test_xla_is_within_rounding_and_a_changed_element_is_not(judged, name):
    function, *arguments = MODELS[name]
    text, inputs = from_jax(function, arguments, {}, "other")
    verdict = judged(text, *inputs)
    assert verdict.status == "within rounding", verdict
    assert not verdict.lacking and not verdict.not_alone and verdict.share_judged > 0.95, verdict

    request = Request(Module(text, name), Expectations("outputs", "cpu"), inputs)
    spoiled = judge_outputs(request, list(map(changed, verdict.got)), Progress())
    assert [output.wrong.places.tolist() for output in spoiled.outputs] == [[0]] * len(verdict.got), spoiled
