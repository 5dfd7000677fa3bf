"""BlockSparseLinear against its masked dense twin, and as a module."""

import copy
import io
import pickle

import pytest
from layers import (
    TYPES,
    assert_as_twin,
    assert_gradients_check,
    assert_near,
    dense_weight,
    exact,
    layout_of,
    normal,
    spla_torch,
    spread,
    with_gradients,
)
from support import BAD_INPUT

import libspla

Linear = spla_torch.BlockSparseLinear


@pytest.fixture(autouse=True)
def seeded(torch):
    torch.manual_seed(0)


def twin_along(axis):
    def twin(x, weight, bias):
        return (x.movedim(axis, -1) @ weight.T + (0 if bias is None else bias)).movedim(-1, axis)

    return twin


@pytest.mark.parametrize("axis", [-1, 0])
@pytest.mark.parametrize(("block", "batch"), [(8, 7), (16, 64), (32, 129), (64, 520), (128, 40)])
@pytest.mark.parametrize("dtype", TYPES)
def test_as_its_twin(torch, device, dtype, block, batch, axis):
    layer = Linear(layout_of(3, 4), block, feature_axis=axis).to(device, getattr(torch, dtype))
    x = normal((batch, 4 * block) if axis else (4 * block, batch), device, dtype)
    assert_as_twin(layer, x, twin_along(axis), dtype)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((11,), -1),
        ((2, 3, 11), -1),
        ((11, 2, 3), 0),
        ((2, 11, 3), 1),
        ((2, 2, 11, 1, 3), -3),
        ((0, 11), -1),
        ((2, 0, 11), -1),
        ((0, 11, 3), 1),
    ],
)
def test_any_batch_with_partial_rectangular_blocks(torch, device, shape, axis):
    options = {"feature_axis": axis, "shape": (7, 11), "device": device, "dtype": torch.float64}
    layer = Linear(layout_of(4, 4), (2, 3), gate=True, **options)
    assert_as_twin(layer, normal(shape, device), twin_along(axis), "float64")


def test_a_layout_with_no_blocks(torch, device):
    layer = Linear(torch.zeros(2, 3), 4, device=device)
    x = normal((5, 12), device, "float32")
    y, for_x, for_weight = with_gradients(layer(x), x, layer.weight)
    assert (y.shape, for_weight.shape) == ((5, 8), (0, 4, 4))
    assert not y.any()
    assert not for_x.any()


@pytest.mark.parametrize("dtype", TYPES)
def test_gates(torch, device, dtype):
    layer = Linear(layout_of(3, 4), 16, bias=False, gate=True).to(device, getattr(torch, dtype))
    with torch.no_grad():
        layer.gate.uniform_(-2, 2)[0] = 0
    x = normal((9, 64), device, dtype)
    assert_as_twin(layer, x, twin_along(-1), dtype)

    constant = layer.gate.detach().flip(0)
    dense_x, weight = exact(x), exact(layer.weight)
    expected = dense_x @ dense_weight(layer, weight, constant.cpu().double()).T
    results = with_gradients(layer(x, constant), x, layer.weight)
    assert_near(results, with_gradients(expected, dense_x, weight), dtype)


@pytest.mark.parametrize("gate", [False, True])
@pytest.mark.parametrize(("shape", "axis"), [((3, 8), -1), ((8, 3), 0), ((2, 8, 2), 1)])
def test_gradcheck(torch, device, shape, axis, gate):
    layer = Linear(layout_of(3, 4), 2, feature_axis=axis, gate=gate).to(device, torch.float64)
    assert_gradients_check(layer, normal(shape, device))


def test_strided_inputs_and_the_gradient_of_a_sum(torch, device):
    layer = Linear(layout_of(3, 4), 4).to(device, torch.float64)
    for x in (normal((16, 5), device).T, normal((10, 33), device)[::2, 1::2]):
        assert_as_twin(layer, x, twin_along(-1), "float64")
        (for_x,) = torch.autograd.grad(layer(x).sum(), x)
        torch.testing.assert_close(for_x, layer.to_dense().sum(0).expand(5, 16))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_autocast(torch, device, dtype):
    layer = Linear(layout_of(3, 4), 16, gate=True, device=device)

    def narrowed(x):
        with torch.autocast(device, getattr(torch, dtype)):
            return layer(x)

    assert_as_twin(layer, normal((9, 64), device, "float32"), twin_along(-1), dtype, narrowed)


def test_options_reach_the_plans_and_training_plans_nothing_again(torch, device, plan_options):
    abi, x = libspla._abi, normal((5, 64), device, "float32")
    for options, flags in [
        ({}, abi.SPLA_OPTION_FINITE_INPUTS),
        ({"finite_inputs": False}, 0),
        ({"finite_inputs": False, "tf32": True}, abi.SPLA_OPTION_TF32),
    ]:
        plan_options.clear()
        layer = Linear(layout_of(3, 4), 16, device=device, **options)
        optimiser = torch.optim.SGD(layer.parameters(), 0.1)
        for batch in (5, 5, 3):
            layer(x[:batch]).square().mean().backward()
            optimiser.step()
        assert [given.flags for given in plan_options] == [flags] * 3
        # TF32 keeps as many bits as float16.
        assert_near([layer(x)], [exact(x @ layer.to_dense().T + layer.bias)], "float16")


def test_without_the_finite_option_a_nan_stays_where_it_is_connected(torch, device):
    layout = torch.ones(4, 4)
    layout[1, 2] = 0
    layer = Linear(layout, 16, finite_inputs=False, device=device, dtype=torch.bfloat16)
    x = torch.ones(600, 64, device=device, dtype=torch.bfloat16)
    x[:, 40] = torch.nan
    assert layer(x).isnan().any(0).tolist() == (layout[:, 2] > 0).repeat_interleave(16).tolist()


def test_initial_outputs_have_one_variance_whatever_their_inputs(torch):
    layer = Linear(torch.ones(4, 4).tril(), 64, bias=False)
    variances = layer.to_dense().square().sum(1).view(4, 64).mean(1)
    torch.testing.assert_close(variances, torch.full((4,), 1 / 3), rtol=0.1, atol=0)


def test_to_and_from_dense(torch, device):
    dense, layout = torch.nn.Linear(15, 10, device=device), layout_of(3, 4)
    layer = Linear.from_dense(dense, 4, layout, gate=True)
    with torch.no_grad():
        dense.weight *= spread(layout, 4)[:10, :15].to(device)
    assert torch.equal(layer.to_dense(), dense.weight)
    x = normal((3, 15), device, "float32")
    torch.testing.assert_close(layer(x), dense(x))
    assert torch.equal(Linear.from_dense(dense, 4).layout.cpu(), layout)
    with torch.no_grad():
        layer.gate.fill_(2)
    assert torch.equal(layer.to_dense(), 2 * dense.weight)


@pytest.mark.parametrize("assign", [False, True])
def test_a_state_dict_brings_its_layout(torch, device, assign):
    source, x = Linear(layout_of(3, 4), 4, gate=True, device=device), torch.randn(2, 16).to(device)
    file = io.BytesIO()
    torch.save(source.state_dict(), file)
    for layout in (layout_of(3, 4), layout_of(3, 4).flip(0), torch.ones(3, 4)):
        state = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
        assert set(state) == {"weight", "bias", "gate", "layout"}
        target = Linear(layout, 4, gate=True, device=device)
        target(x).sum().backward()
        target.load_state_dict(state, assign=assign)
        assert torch.equal(target(x), source(x))
        target(x).sum().backward()
    with pytest.raises(RuntimeError, match="layout"):
        Linear(torch.ones(3, 5), 4, gate=True).load_state_dict(state)


@pytest.mark.parametrize("duplicate", [lambda m: pickle.loads(pickle.dumps(m)), copy.deepcopy])
def test_a_copy_outlives_its_source_and_moves(torch, device, duplicate):
    layer, x = Linear(layout_of(3, 4), 4, tf32=True), torch.randn(2, 16)
    y = layer(x)
    other = duplicate(layer)
    del layer
    assert other.tf32
    assert "finite_inputs=True" in repr(other)
    assert torch.equal(other(x), y)
    moved = other.to(device, torch.float64)(x.to(device, torch.float64))
    torch.testing.assert_close(moved.cpu().float(), y)


def test_made_on_the_meta_device(torch, device):
    layer = Linear(layout_of(3, 4), 4, device="meta")
    assert layer(torch.ones(3, 16, device="meta")).shape == (3, 12)
    layer.to_empty(device=device).reset_parameters()
    assert torch.equal(layer.layout.cpu(), layout_of(3, 4))
    assert_as_twin(layer, normal((3, 16), device, "float32"), twin_along(-1), "float32")


def test_bad_input_names_the_argument(torch, device):
    layer, x = Linear(layout_of(3, 4), 4, device=device), torch.ones(2, 16, device=device)
    for word, action in [
        ("layout", lambda: Linear(torch.ones(3), 4)),
        ("block_size", lambda: Linear(torch.ones(3, 3), 0)),
        ("block_size", lambda: Linear(torch.ones(3, 3), 2.5)),
        ("shape", lambda: Linear(torch.ones(3, 3), 4, shape=(8, 12))),
        ("Linear", lambda: Linear.from_dense(torch.ones(4, 4), 2)),
        ("16 along axis -1", lambda: layer(x.T)),
        ("tensor", lambda: layer([1.0] * 16)),
        ("device", lambda: layer(x.to("meta"))),
        ("real", lambda: layer(x * 1j)),
        ("gate", lambda: layer(x, x[0])),
    ]:
        with pytest.raises(BAD_INPUT, match=word):
            action()


def test_another_layout_trains_while_an_earlier_result_lives(torch, device):
    layer, x = Linear(torch.eye(3), 4, gate=True, device=device), torch.randn(2, 12).to(device)
    earlier = layer(x).sum()
    earlier.backward()
    source = Linear(torch.ones(3, 3), 4, device=device)
    layer.load_state_dict(source.state_dict(), strict=False)
    assert torch.equal(layer.gate, torch.ones(9, device=device))
    for each in (layer, source):
        each(x).sum().backward()
    torch.testing.assert_close(layer.weight.grad, source.weight.grad)


def test_a_layout_without_its_weights_is_refused_and_changes_nothing(torch):
    layer, x = Linear(torch.eye(3), 4), torch.randn(2, 12)
    y, other = layer(x), Linear(torch.ones(3, 3), 2).state_dict()
    for state in (other, {"layout": other["layout"]}):
        with pytest.raises(RuntimeError, match=r"weight of the shape \(9, 4, 4\)"):
            layer.load_state_dict(state, strict=False)
        assert torch.equal(layer(x), y)
        assert torch.equal(layer.layout, torch.eye(3).bool())


def test_the_layout_survives_to_empty_and_type(torch, device):
    layout = layout_of(5, 7)
    layer = Linear(layout, 4, device="meta")
    layer.load_state_dict(layer.state_dict())
    assert torch.equal(layer.to_empty(device=device).layout.cpu(), layout)
    assert layer.type(torch.float64).layout.dtype == torch.bool


def test_blocks_of_another_shape_are_refused(torch):
    layer = Linear(torch.eye(3), (4, 2))
    layer.weight = torch.nn.Parameter(layer.weight.mT)
    with pytest.raises(ValueError, match="weight has the shape"):
        layer(torch.ones(6))
