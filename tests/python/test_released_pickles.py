"""Pickles that release 1.0 wrote open whole, and today's name nothing private.

Never make the files in released/ again: users have files like them.
"""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import assert_acts_as, need

import libspla

FOLDER = Path(__file__).parent / "released"
LAYOUT = np.array([[1, 0], [1, 1]])
BLOCKS = np.arange(1, 13, dtype=np.float32).reshape(3, 2, 2)
DENSE = np.array([[1, 2, 0, 0], [3, 4, 0, 0], [5, 6, 9, 10], [7, 8, 11, 12]], np.float32)


def plain_objects():
    A = libspla.bsr([0, 1, 3], [0, 0, 1], BLOCKS, (4, 3), finite_inputs=True)
    _, info = libspla.cg(libspla.coo([0], [0], [2.0], (1, 1)), np.ones(1))
    layer = libspla.LayerProducts(LAYOUT, 2, 0, shape=(3, 4))
    layer.name = "first"
    return A.T, layer, info


def torch_objects():
    torch, layers = need("torch"), need("libspla.torch")
    linear = layers.BlockSparseLinear(LAYOUT, 2, bias=False, gate=True, feature_axis=0, tf32=True)
    convolution = layers.BlockSparseConv1d(LAYOUT, 2, 2, padding="same", bias=False)
    with torch.no_grad():
        linear.weight.copy_(torch.tensor(BLOCKS))
        linear.gate.fill_(2)
        convolution.weight.copy_(torch.tensor(np.stack([BLOCKS, -2 * BLOCKS], 1)))
    attention = layers.AttentionLayout(np.stack([LAYOUT, LAYOUT.T]), 2, finite_inputs=False)
    return linear, convolution, attention, layers.Operator(plain_objects()[0])


class PublicNamesOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("libspla") or "._" not in f"{module}.{name}"
        return super().find_class(module, name)


def opened(age, make):
    stored = FOLDER / f"{make.__name__}-1.0.pickle"
    data = stored.read_bytes() if age == "released" else pickle.dumps(make())
    return PublicNamesOnly(io.BytesIO(data)).load()


@pytest.mark.parametrize("age", ["released", "today's"])
def test_plain_objects(age):
    A, layer, info = opened(age, plain_objects)
    assert (A.block, A.nnz) == ((2, 2), 12)
    assert_acts_as(A, DENSE[:, :3].T)
    assert_array_equal(layer.forward(np.eye(4, dtype=np.float32), BLOCKS), DENSE[:3])
    assert layer.name == "first"
    assert (info, info.outcome, info.iterations) == (0, "converged", 1)


@pytest.mark.parametrize("age", ["released", "today's"])
def test_torch_objects(torch, age):
    linear, convolution, attention, operator = opened(age, torch_objects)
    eye = torch.eye(4)
    assert (linear.tf32, linear.finite_inputs, attention.finite_inputs) == (True, True, False)
    assert_array_equal(linear(eye).detach(), 2 * DENSE)
    assert_array_equal(convolution(eye).detach(), DENSE - 2 * DENSE @ np.eye(4, k=-1))
    ones = torch.ones(1, 2, 4, 1)
    seen = attention.to_dense(attention.scores(ones, ones))[0]
    assert_array_equal(seen, [DENSE != 0, DENSE.T != 0])
    assert_array_equal(operator @ eye, DENSE[:, :3].T)


@pytest.mark.parametrize("index", range(3))
def test_torch_loads_a_layer_whose_class_is_allowed(torch, index):
    layer, file = torch_objects()[index], io.BytesIO()
    torch.save(layer, file)
    file.seek(0)
    with torch.serialization.safe_globals([type(layer)]):
        assert repr(torch.load(file, weights_only=True)) == repr(layer)


@pytest.mark.parametrize("index", range(3))
def test_a_later_version_of_a_layer_is_refused(torch, index):
    layer = torch_objects()[index]
    state = layer.__getstate__()
    state["libspla"]["version"] += 1
    with pytest.raises(ValueError, match="upgrade libspla"):
        object.__new__(type(layer)).__setstate__(state)
