"""libspla.torch as custom operators, and under torch.compile."""

import pytest
from differentiable import NNZ, assert_as_dense, layer, operator, tensor, with_gradients


@pytest.fixture(autouse=True)
def fresh_compiler(torch):
    torch.compiler.reset()


@pytest.mark.parametrize(
    ("dtype", "of_x", "of_values", "flags"),
    [
        ("float32", (3, 2), None, (4, False, False, False)),
        ("float64", (2, 4, 5), (NNZ,), (3, True, False, False)),
        ("complex128", (5, 4), (2, NNZ), (3, False, True, True)),
    ],
)
def test_opcheck_of_matmul(torch, device, dtype, of_x, of_values, flags):
    A, values = operator(device, dtype), of_values and tensor(of_values, device, dtype)
    arguments = (A._facts.handle, tensor(of_x, device, dtype), values, *flags)
    assert set(torch.library.opcheck(torch.ops.libspla.matmul, arguments).values()) == {"SUCCESS"}


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_opcheck_of_sddmm(torch, device, dtype):
    A, left, right = (
        operator(device),
        tensor((2, 4, 5), device, dtype),
        tensor((5, 3), device, dtype),
    )
    arguments = (A._facts.handle, left, right, NNZ, False)
    assert set(torch.library.opcheck(torch.ops.libspla.sddmm, arguments).values()) == {"SUCCESS"}


def test_a_wrong_length_is_refused(torch, device):
    A = operator(device)
    with pytest.raises(ValueError, match="length of 4"):
        torch.ops.libspla.matmul(A._facts.handle, tensor((3, 2), device), None, 5, *[False] * 3)


def test_one_compilation_serves_every_matrix_of_a_shape(torch, device):
    """On a GPU this mode also captures graphs in its second call, and replays them after."""
    compiled = torch.compile(layer, fullgraph=True, mode="reduce-overhead")
    for seed in range(4):
        A, x, values = operator(device, seed=seed), tensor((3, 2), device), tensor(NNZ, device)
        torch.compiler.cudagraph_mark_step_begin()
        with torch._dynamo.config.patch(error_on_recompile=seed > 0):
            assert_as_dense(with_gradients(compiled, A, x, values), A, x, values)


def test_complex_batches_of_any_size(torch, device):
    compiled = torch.compile(layer, fullgraph=True, dynamic=True, backend="aot_eager")
    A, values = operator(device, "complex128"), tensor(NNZ, device, "complex128")
    for shape in [(2, 3, 5), (6, 3, 8)]:
        x = tensor(shape, device, "complex128")
        assert_as_dense(with_gradients(compiled, A, x, values), A, x, values)


def test_the_at_sign_keeps_its_order(torch, device):
    A, x = operator(device), tensor((3, 2), device)

    def both_sides(x):
        return (A @ x).mT @ A

    assert torch.equal(torch.compile(both_sides, backend="eager")(x), both_sides(x))
