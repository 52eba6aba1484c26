"""Small networks in JAX. Each function gives a network, and its seeded arguments in a dtype."""

import jax
import jax.numpy as jnp
import numpy as np


def _draws(dtype, seed):
    generator = np.random.default_rng(seed)
    return lambda *shape, scale=1.0: (scale * generator.standard_normal(shape)).astype(dtype)


def _layer_norm(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)


def transformer(dtype, layers=2, length=16, width=32, seed=0, activation=jax.nn.gelu):
    draw = _draws(dtype, seed)

    def network(weights, x):
        for layer in weights:
            q, k, v = (
                each.reshape(length, 4, -1) for each in jnp.split(_layer_norm(x) @ layer["qkv"], 3, -1)
            )
            scores = jnp.einsum("qhd,khd->hqk", q, k) / (width // 4) ** 0.5
            scores = jnp.where(jnp.tri(length, dtype=bool), scores, -jnp.inf)
            x = x + jnp.einsum("hqk,khd->qhd", jax.nn.softmax(scores), v).reshape(x.shape) @ layer["out"]
            x = x + activation(_layer_norm(x) @ layer["up"]) @ layer["down"]
        return _layer_norm(x)

    shapes = {"qkv": (1, 3), "out": (1, 1), "up": (1, 4), "down": (4, 1)}
    weights = [
        {
            name: draw(rows * width, columns * width, scale=(rows * width) ** -0.5)
            for name, (rows, columns) in shapes.items()
        }
        for _ in range(layers)
    ]
    return network, (weights, draw(length, width))


def resnet_step(dtype, blocks=1, side=8, width=8, seed=0):
    """One step of gradient descent: the loss, and the new weights."""
    draw = _draws(dtype, seed)

    def convolve(x, kernel):
        x = jax.lax.conv_general_dilated(
            x, kernel, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        return (x - x.mean((0, 1, 2))) * jax.lax.rsqrt(x.var((0, 1, 2)) + 1e-5)

    def loss(weights, images, labels):
        x = jax.nn.relu(convolve(images, weights["stem"]))
        x = jax.lax.reduce_window(x, -np.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
        for first, second in weights["blocks"]:
            x = jax.nn.relu(x + convolve(jax.nn.relu(convolve(x, first)), second))
        logits = x.mean((1, 2)) @ weights["head"]
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], -1).mean()

    def step(weights, images, labels):
        value, gradients = jax.value_and_grad(loss)(weights, images, labels)
        return value, jax.tree.map(lambda weight, gradient: weight - 0.1 * gradient, weights, gradients)

    weights = {
        "stem": draw(3, 3, 3, width, scale=0.2),
        "blocks": [
            [draw(3, 3, width, width, scale=(9 * width) ** -0.5) for _ in range(2)] for _ in range(blocks)
        ],
        "head": draw(width, 10, scale=width**-0.5),
    }
    return step, (weights, draw(4, side, side, 3), np.array([3, 1, 4, 1], np.int32))


def recurrent(dtype, length=12, width=16, seed=0):
    """An LSTM."""
    draw = _draws(dtype, seed)

    def network(weights, inputs):
        def cell(state, x):
            hidden, memory = state
            keep, take, show, new = jnp.split(jnp.concatenate([x, hidden], -1) @ weights, 4, -1)
            memory = jax.nn.sigmoid(keep + 1) * memory + jax.nn.sigmoid(take) * jnp.tanh(new)
            hidden = jax.nn.sigmoid(show) * jnp.tanh(memory)
            return (hidden, memory), hidden

        return jax.lax.scan(cell, (jnp.zeros_like(inputs[0]),) * 2, inputs)[1]

    return network, (draw(2 * width, 4 * width, scale=(2 * width) ** -0.5), draw(length, 4, width))
