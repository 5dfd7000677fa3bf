"""LayerProducts, on every kind of array. The numbers are small and whole, so results are exact."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import BAD_INPUT

import libspla

LAYOUT = np.array([[1, 0, 0, 1], [0, 0, 0, 0], [1, 1, 0, 1]])
BLOCKS = LAYOUT.sum()


def signs(shape, seed, dtype="float32"):
    return np.random.default_rng(seed).integers(-1, 2, shape).astype(dtype)


def operands(layer, batch=(5,), axis=-1, dtype="float32"):
    """x, dy and the weights."""
    x, dy = (
        np.moveaxis(signs((*batch, features), features, dtype), -1, axis).copy()
        for features in layer.shape[::-1]
    )
    return x, dy, signs(layer.weight_shape, 0, dtype)


def expected(layer, x, dy, weights, axis=-1, gate=1):
    _, rows, columns = weights.shape
    gate, (outputs, inputs) = np.reshape(gate, (-1, 1, 1)), layer.shape
    W = np.zeros((3, rows, 4, columns))
    W.transpose(0, 2, 1, 3)[LAYOUT > 0] = gate * weights
    W = W.reshape(3 * rows, 4 * columns)[:outputs, :inputs]
    x, dy = (np.moveaxis(array, axis, -1).astype(float) for array in (x, dy))
    dW = np.zeros((3 * rows, 4 * columns))
    dW[:outputs, :inputs] = dy.reshape(-1, outputs).T @ x.reshape(-1, inputs)
    dW = dW.reshape(3, rows, 4, columns).transpose(0, 2, 1, 3)[LAYOUT > 0]
    return np.moveaxis(x @ W.T, -1, axis), np.moveaxis(dy @ W, -1, axis), gate * dW


def products(layer, x, dy, weights, **options):
    return (
        layer.forward(x, weights, **options),
        layer.input_gradient(dy, weights, **options),
        layer.weight_gradient(x, dy, **options),
    )


def assert_all_equal(results, wanted):
    for result, array in zip(results, wanted, strict=True):
        assert result.shape == array.shape
        assert_array_equal(result, array)


@pytest.mark.parametrize("axis", [-1, 0])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_the_three_products(kind, dtype, axis):
    layer = libspla.LayerProducts(kind.put(LAYOUT.astype(np.int32)), 16, axis)
    assert (layer.shape, layer.weight_shape) == ((48, 64), (BLOCKS, 16, 16))
    assert_array_equal(layer.coordinates, LAYOUT.nonzero())
    given, gate = operands(layer, (9,), axis, dtype), np.float32([2, 0, -1, 0.5, 1])
    arrays = [kind.put(array) for array in given]
    assert_all_equal(map(kind.result, products(layer, *arrays)), expected(layer, *given, axis))
    gated = products(layer, *arrays, gate=kind.put(gate))
    assert_all_equal(map(kind.result, gated), expected(layer, *given, axis, gate))


def test_bfloat16(torch, device):
    layer = libspla.LayerProducts(LAYOUT, 32, finite_inputs=True)
    given = operands(layer, (67,))
    results = products(layer, *(torch.tensor(a).to(device, torch.bfloat16) for a in given))
    assert {result.dtype for result in results} == {torch.bfloat16}
    assert_all_equal([result.float().cpu().numpy() for result in results], expected(layer, *given))


@pytest.mark.parametrize(
    ("batch", "axis"),
    [((), 0), ((2, 3), -1), ((2, 3), 0), ((2, 3), 1), ((3, 1, 2, 4), -2), ((0,), -1), ((3, 0), 1)],
)
def test_any_batch_with_partial_rectangular_blocks(batch, axis):
    layer = libspla.LayerProducts(LAYOUT, (2, 3), axis, shape=(5, 10))
    x, dy, weights = operands(layer, batch, axis, "float64")
    wanted = expected(layer, x, dy, weights, axis)
    assert_all_equal(products(layer, x, dy, weights), wanted)
    reversed_x = np.flip(np.flip(x).copy())
    assert_all_equal(products(layer, reversed_x, dy.copy(order="F"), weights), wanted)


def test_out_and_accumulation(writable_kind):
    kind, layer = writable_kind, libspla.LayerProducts(LAYOUT, 8, 1)
    given = operands(layer, (3, 4), 1)
    x, dy, weights = map(kind.put, given)
    y, dx, dW = wanted = expected(layer, *given, 1)
    outs = [kind.put(np.full(array.shape, np.nan, np.float32)) for array in (y, dx, dW)]
    assert layer.forward(x, weights, outs[0]) is outs[0]
    layer.input_gradient(dy, weights, outs[1])
    layer.weight_gradient(x, dy, outs[2])
    assert_all_equal(map(kind.get, outs), wanted)
    for times in (2, 3):
        layer.weight_gradient(x, dy, outs[2], accumulate=True)
        assert_array_equal(kind.get(outs[2]), times * dW)


def test_plans_are_kept_for_classes_of_batch_and_gated_only_on_demand(plan_options):
    layer = libspla.LayerProducts(LAYOUT, 2)
    for batch in (2, 64, 65, 100, 512, 513, 5000, 64):
        x, dy, weights = operands(layer, (batch,))
        assert_array_equal(
            layer.forward(x, batch * weights), batch * expected(layer, x, dy, weights)[0]
        )
    layer.forward(x, weights, gate=np.ones(BLOCKS, np.float32))
    made = [(given.dense_columns, given.flags) for given in plan_options]
    assert made == [(64, 0), (128, 0), (512, 0), (4096, 0), (64, libspla._abi.SPLA_OPTION_GATED)]


def test_threads_share_a_layer():
    layer = libspla.LayerProducts(LAYOUT, 8)
    x, dy, weights = operands(layer)
    y = expected(layer, x, dy, weights)[0]

    def work(factor):
        assert_array_equal(layer.forward(factor * x, weights), factor * y)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(200)))


def test_on_the_current_stream(streams):
    layer = libspla.LayerProducts(LAYOUT, 16)
    given = operands(layer)
    late, _, weights = map(streams.put, given)
    x = streams.put(np.zeros_like(given[0]))
    streams.synchronize()
    with streams.on(streams.new_stream()):
        layer.forward(x, weights)
        streams.delay()
        streams.assign(x, late)
        y = layer.forward(x, weights)
    streams.synchronize()
    assert_array_equal(streams.get(y), expected(layer, *given)[0])


def test_copies():
    layer = libspla.LayerProducts(LAYOUT, 4, 0, shape=(11, 16))
    given = operands(layer, axis=0)
    wanted = products(layer, *given)
    for other in (pickle.loads(pickle.dumps(layer)), copy.deepcopy(layer)):
        assert repr(other) == "<libspla.LayerProducts 11x16, 5 blocks of 4x4>"
        assert_all_equal(products(other, *given), wanted)


def test_bad_input_names_the_argument():
    layer = libspla.LayerProducts(LAYOUT, (4, 3))
    x, dy, weights = operands(layer)
    frozen = np.broadcast_to(dy, dy.shape)
    layer.forward(x, weights, dy.copy())  # The checks must hold for a repeated call too.
    for word, action in [
        ("layout", lambda: libspla.LayerProducts([1, 0], 4)),
        ("block_size", lambda: libspla.LayerProducts(LAYOUT, -4)),
        ("shape", lambda: libspla.LayerProducts(LAYOUT, 4, shape=(13, 16))),
        ("axis 2", lambda: libspla.LayerProducts(LAYOUT, (4, 3), 2).forward(x, weights)),
        ("^x .* 12 along", lambda: layer.forward(x.T, weights)),
        ("^x is int", lambda: layer.forward(x.astype(int), weights)),
        ("^weights has the shape", lambda: layer.forward(x, weights[1:])),
        ("^weights is float64", lambda: layer.forward(x, weights.astype(float))),
        ("^weights .* contiguous", lambda: layer.forward(x, weights[::-1])),
        ("^gate is float64", lambda: layer.forward(x, weights, gate=np.ones(BLOCKS))),
        ("^gate has the shape", lambda: layer.forward(x, weights, gate=x[0])),
        ("^x has the shape", lambda: layer.weight_gradient(x, dy[1:])),
        ("^out has the shape", lambda: layer.forward(x, weights, dy[1:])),
        ("read-only", lambda: layer.forward(x, weights, frozen)),
        ("overlap", lambda: layer.forward(x, weights, x)),
        ("pass out", lambda: layer.weight_gradient(x, dy, accumulate=True)),
    ]:
        with pytest.raises(BAD_INPUT, match=word):
            action()


def test_arrays_on_two_devices_are_refused(cupy):
    layer = libspla.LayerProducts(LAYOUT, 4)
    x, _, weights = operands(layer)
    for pair in ((cupy.asarray(x), weights), (x, cupy.asarray(weights))):
        with pytest.raises(ValueError, match="device"):
            layer.forward(*pair)
