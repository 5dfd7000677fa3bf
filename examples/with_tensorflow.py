"""A block-sparse layer for TensorFlow on the CPU, with no compiled operator.

libspla reads TensorFlow's tensors in place, through DLPack. The script compares the layer with its
masked dense twin, and then fits it to a teacher's weights inside tf.function.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

import libspla

BLOCK, BLOCKS_A_SIDE, BATCH = 16, 8, 256


def differentiable(layer: libspla.LayerProducts) -> Callable[[Any, Any], Any]:
    """y = W x as a function of x and the weights, for features on the last axis."""

    def call(product: Callable[[Any, Any], Any], first: Any, second: Any, shape: Any) -> Any:
        # A graph's tensors have no memory until it runs, and py_function waits until then.
        return tf.ensure_shape(tf.py_function(product, [first, second], first.dtype), shape)

    def matmul(x: Any, weights: Any) -> tuple[Any, Callable[[Any], tuple[Any, Any]]]:
        def gradients(dy: Any) -> tuple[Any, Any]:
            return (
                call(layer.input_gradient, dy, weights, x.shape),
                call(layer.weight_gradient, x, dy, weights.shape),
            )

        return call(layer.forward, x, weights, [*x.shape[:-1], layer.shape[0]]), gradients

    function: Callable[[Any, Any], Any] = tf.custom_gradient(matmul)
    return function


def dense_twin(layer: libspla.LayerProducts, x: Any, weights: Any) -> Any:
    grid = (BLOCKS_A_SIDE, BLOCKS_A_SIDE, BLOCK, BLOCK)
    tiles = tf.scatter_nd(np.stack(layer.coordinates, axis=1), weights, grid)
    matrix = tf.reshape(tf.transpose(tiles, (0, 2, 1, 3)), layer.shape)
    return tf.matmul(x, matrix, transpose_b=True)


def with_gradients(function: Callable[[Any, Any], Any], x: Any, weights: Any) -> list[Any]:
    with tf.GradientTape() as tape:
        tape.watch([x, weights])
        y = function(x, weights)
        loss = tf.reduce_sum(tf.sin(y))
    return [y, *tape.gradient(loss, [x, weights])]


def main() -> None:
    tf.config.set_visible_devices([], "GPU")
    tf.random.set_seed(0)
    layout = np.random.default_rng(0).integers(2, size=(BLOCKS_A_SIDE, BLOCKS_A_SIDE))
    layer = libspla.LayerProducts(layout, BLOCK)
    matmul = differentiable(layer)
    x, teacher = tf.random.normal((BATCH, layer.shape[1])), tf.random.normal(layer.weight_shape)

    ours = with_gradients(matmul, x, teacher)
    theirs = with_gradients(lambda *given: dense_twin(layer, *given), x, teacher)
    for name, result, expected in zip(("y", "dx", "dw"), ours, theirs, strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-4 * np.abs(expected).max())
        print(f"{name} agrees with the dense twin")

    weights = tf.Variable(tf.zeros(layer.weight_shape))

    def train() -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(matmul(x, weights) - ours[0])) / BATCH
        weights.assign_sub(0.2 * tape.gradient(loss, weights))
        return loss

    train = tf.function(train)
    for step in range(41):
        loss = train()
        if step % 10 == 0:
            print(f"step {step:3}: loss {loss:.3f}")


if __name__ == "__main__":
    main()
