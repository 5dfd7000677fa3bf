"""The block-sparse convolutions against their masked dense twins."""

import functools

import pytest
from layers import (
    TYPES,
    assert_as_twin,
    assert_gradients_check,
    layout_of,
    normal,
    spla_torch,
    spread,
)
from support import BAD_INPUT

LAYERS = {1: spla_torch.BlockSparseConv1d, 2: spla_torch.BlockSparseConv2d}


@pytest.fixture(autouse=True)
def seeded(torch):
    torch.manual_seed(0)


def twin_of(torch, axes, **geometry):
    return functools.partial(getattr(torch.nn.functional, f"conv{axes}d"), **geometry)


@pytest.mark.parametrize("positions", [(21,), (7, 5)])
@pytest.mark.parametrize("dtype", TYPES)
def test_as_its_twin(torch, device, dtype, positions):
    layer = LAYERS[len(positions)](layout_of(3, 4), 16, 3, padding=1)
    layer.to(device, getattr(torch, dtype))
    x = normal((3, 64, *positions), device, dtype)
    assert_as_twin(layer, x, twin_of(torch, len(positions), padding=1), dtype)


@pytest.mark.filterwarnings("ignore:Using padding='same' with even")
@pytest.mark.parametrize(
    ("batch", "positions", "kernel", "geometry"),
    [
        ((2,), (9,), 1, {}),
        ((), (12,), 3, {"stride": 2, "dilation": 2, "padding": 3}),
        ((1,), (6,), 4, {"padding": "same"}),
        ((3,), (8, 9), (2, 3), {"stride": (3, 2), "padding": (0, 2), "dilation": (2, 1)}),
        ((), (5, 6), (3, 2), {"padding": "same", "dilation": (2, 3)}),
        ((2,), (3, 3), 3, {"padding": "valid"}),
        ((0,), (4, 4), 2, {}),
    ],
)
def test_geometry_with_gates_and_partial_blocks(torch, device, batch, positions, kernel, geometry):
    layer = LAYERS[len(positions)](
        layout_of(3, 4), (2, 3), kernel, shape=(5, 10), gate=True, **geometry
    ).to(device, torch.float64)
    with torch.no_grad():
        layer.gate.uniform_(-2, 2)
    x = normal((*batch, 10, *positions), device)
    assert_as_twin(layer, x, twin_of(torch, len(positions), **geometry), "float64")


@pytest.mark.parametrize("positions", [(5,), (3, 3)])
def test_gradcheck(torch, device, positions):
    layer = LAYERS[len(positions)](layout_of(3, 2), 2, 2, stride=2, padding=1, gate=True)
    assert_gradients_check(layer.to(device, torch.float64), normal((1, 4, *positions), device))


def test_the_result_has_the_memory_format_of_x(torch, device):
    layer = LAYERS[2](layout_of(3, 4), 4, 3, bias=False, device=device)
    x = normal((2, 16, 5, 6), device, "float32")
    last = layer(x.contiguous(memory_format=torch.channels_last))
    assert last.is_contiguous(memory_format=torch.channels_last)
    assert layer(x).is_contiguous()
    assert torch.equal(last, layer(x))


def test_to_and_from_dense(torch, device):
    dense = torch.nn.Conv2d(15, 10, (3, 2), 2, 1, 2, device=device, dtype=torch.float64)
    with torch.no_grad():
        dense.weight *= spread(layout_of(3, 4), 4)[:10, :15, None, None].to(device)
    layer, x = LAYERS[2].from_dense(dense, 4), normal((2, 15, 9, 8), device)
    assert torch.equal(layer.layout.cpu(), layout_of(3, 4))
    assert torch.equal(layer.to_dense(), dense.weight)
    torch.testing.assert_close(layer(x), dense(x))

    other = LAYERS[2](torch.ones(3, 4), 4, (3, 2), 2, 1, 2, shape=(10, 15)).to(x)
    other.load_state_dict(layer.state_dict())
    assert torch.equal(other(x), layer(x))


def test_bad_input_names_the_argument(torch):
    make = functools.partial(LAYERS[2], torch.ones(2, 2), 4)
    for word, action in [
        ("kernel_size", lambda: make((3, 3, 3))),
        ("stride", lambda: make(3, stride=0)),
        ("dilation", lambda: make(3, dilation=1.5)),
        ("padding", lambda: make(3, padding=-1)),
        ("padding", lambda: make(3, stride=2, padding="same")),
        ("8 channels", lambda: make(3)(torch.ones(1, 4, 5, 5))),
        ("add padding", lambda: make(3)(torch.ones(1, 8, 5, 2))),
        ("Conv2d", lambda: LAYERS[2].from_dense(torch.nn.Conv1d(4, 4, 3), 2)),
        ("groups", lambda: LAYERS[2].from_dense(torch.nn.Conv2d(4, 4, 3, groups=2), 2)),
    ]:
        with pytest.raises(BAD_INPUT, match=word):
            action()


@pytest.mark.parametrize("axes", [1, 2])
def test_a_model_may_be_made_channels_last(torch, device, axes):
    layer = getattr(spla_torch, f"BlockSparseConv{axes}d")(layout_of(3, 3), 4, 3)
    x = torch.randn(2, 12, *[5] * axes)
    y = layer(x)
    y.sum().backward()
    layer.to(device, torch.float64, memory_format=torch.channels_last)
    assert layer.weight.is_contiguous()
    assert layer.weight.grad.shape == layer.weight.shape
    torch.testing.assert_close(layer(x.to(device, torch.float64)).cpu().float(), y)
