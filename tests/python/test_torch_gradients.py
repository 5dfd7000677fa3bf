"""libspla.torch: results, gradients and types."""

import pytest
from differentiable import (
    COLUMNS,
    NNZ,
    ROWS,
    assert_as_dense,
    densified,
    layer,
    operator,
    spla_torch,
    tensor,
    with_gradients,
)
from support import BAD_INPUT, dense

import libspla

WIDE_TYPES = ["float64", "complex128"]


def check_gradients(torch, function, *inputs):
    assert torch.autograd.gradcheck(function, inputs)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize("dtype", WIDE_TYPES)
@pytest.mark.parametrize("side", ["matmul", "rmatmul"])
@pytest.mark.parametrize("view", ["plain", "T", "H", "conj"])
def test_products_of_each_view(torch, device, view, side, dtype):
    A, values = operator(device, dtype), tensor(NNZ, device, dtype, seed=2)
    M = densified(values)
    views = {"plain": (A, M), "T": (A.T, M.T), "H": (A.H, M.mH), "conj": (A.conj(), M.conj())}
    A, M = views[view]
    x = tensor((A.shape[1], 2) if side == "matmul" else (2, A.shape[0]), device, dtype)
    product = getattr(A, side)
    torch.testing.assert_close(product(x, values), M @ x if side == "matmul" else x @ M)
    check_gradients(torch, product, x, values)
    check_gradients(torch, product, x)


@pytest.mark.parametrize(
    ("of_x", "of_values"),
    [((3,), ()), ((3,), (2,)), ((2, 3, 1), ()), ((2, 2, 3, 1), (2, 1)), ((2, 1, 3, 2), (2,))],
)
def test_batches(torch, device, of_x, of_values):
    A, x, values = operator(device), tensor(of_x, device), tensor((*of_values, NNZ), device)
    torch.testing.assert_close(A.matmul(x, values), densified(values) @ x)
    check_gradients(torch, A.matmul, x, values)
    check_gradients(torch, lambda x, v: A.T.rmatmul(x.mT if x.ndim > 1 else x, v), x, values)


@pytest.mark.parametrize("dtype", WIDE_TYPES)
@pytest.mark.parametrize("batch", [(), (2,)])
def test_sddmm(torch, device, dtype, batch):
    A = operator(device)
    left, right = tensor((*batch, 4, 2), device, dtype), tensor((2, 3), device, dtype, seed=2)
    for function in (
        lambda left, right: spla_torch.sddmm(A, left, right),
        lambda left, right: spla_torch.sddmm(A.H, right.mT, left.mT),
    ):
        torch.testing.assert_close(function(left, right), (left @ right)[..., ROWS, COLUMNS])
        check_gradients(torch, function, left, right)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_layer_matches_dense_torch(torch, device, dtype):
    A, inputs = operator(device, dtype), [tensor(s, device, dtype) for s in [(2, 3, 5), NNZ]]
    expected = [wide.detach().to(torch.complex128).requires_grad_() for wide in inputs]
    results = with_gradients(layer, A, *inputs)
    for result, wide in zip(results, with_gradients(layer, A, *expected), strict=True):
        assert result.dtype == inputs[0].dtype
        torch.testing.assert_close(result.to(wide), wide, rtol=1e-4, atol=1e-4)
    assert_as_dense(with_gradients(layer, A, *expected), A, *expected)


@pytest.mark.parametrize("types", [WIDE_TYPES, WIDE_TYPES[::-1]])
def test_real_meets_complex(torch, device, types):
    A, x = operator(device, types[0]).H, tensor((4, 2), device, types[1])
    check_gradients(torch, A.matmul, x)
    check_gradients(torch, A.matmul, x, tensor(NNZ, device, types[0]))


def test_both_triangles_of_a_file_add_to_a_shared_value(torch, device, tmp_path):
    path = tmp_path / "A.mtx"
    path.write_text("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 3\n2 1 5\n")
    A = spla_torch.Operator(libspla.read(path, device))
    assert A.matrix.to_scipy().data.tolist() == [3, 5, 5]
    stored, x = tensor(2, device), torch.tensor([2.0, 7.0], device=device)
    A.matmul(x, stored[[0, 1, 1]]).sum().backward()
    assert stored.grad.tolist() == [2, 7 + 2]


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_half_types_are_summed_in_float32(torch, device, name):
    """In the type itself, a sum of ones would stop at 2,048 or at 256."""
    dtype, count = getattr(torch, name), 4096
    A = spla_torch.Operator(libspla.coo([0], [0], None, (1, 1), device))
    x = torch.ones(count, 1, 1, dtype=dtype, device=device, requires_grad=True)
    values = torch.full((1,), 3, dtype=dtype, device=device, requires_grad=True)
    y = A.matmul(x, values)
    y.sum().backward()
    assert y.dtype == x.grad.dtype == values.grad.dtype == dtype
    assert (y == 3).all() and (x.grad == 3).all()
    assert values.grad.item() == count


def test_autocast(torch, device):
    A = operator(device, "float32")
    x, values = tensor((3, 2), device, "float32"), tensor(NNZ, device, "float32")
    exact = A.matmul(x, values)
    with torch.autocast(device, torch.bfloat16):
        y = A.matmul(x, values)
        assert y.dtype == spla_torch.sddmm(A, y, x.mT).dtype == torch.bfloat16
        assert (A @ x).dtype == torch.float32
        assert A.matmul(x.double(), values).dtype == torch.float64
    results, expected = (
        (z.float(), *torch.autograd.grad(z.sum(), (x, values))) for z in (y, exact)
    )
    torch.testing.assert_close(results, expected, rtol=2**-6, atol=0)


def test_changed_values_are_noticed(torch, device):
    x, values = tensor(3, device), tensor(NNZ, device).detach()
    y = operator(device).matmul(x, values)
    values += 1
    with pytest.raises(RuntimeError, match="inplace"):
        y.sum().backward()


def test_bad_input(torch, device):
    A, x, values = operator(device), tensor((3, 2), device), tensor(NNZ, device)
    for pattern, mistake in [
        ("libspla.Matrix", lambda: spla_torch.Operator(x)),
        ("Operator", lambda: spla_torch.sddmm(A.matrix, x, x)),
        ("x must be a tensor", lambda: A @ dense(3)),
        ("dense tensor", lambda: A @ x.to_sparse()),
        ("values is on the device meta", lambda: A.matmul(x, values.to("meta"))),
        ("forward-mode", lambda: torch.func.jvp(A.matmul, (x,), (x,))),
        ("scalar", lambda: A @ x.sum()),
        ("mismatch", lambda: A.T @ x),
        ("mismatch", lambda: x @ A),
        ("mismatch", lambda: spla_torch.sddmm(A, x, x.mT)),
        (f"{NNZ} entries", lambda: A.matmul(x, values[1:])),
        ("broadcast", lambda: A.matmul(x.expand(2, 3, 2), values.expand(3, NNZ))),
        ("floating point", lambda: A.matmul(x.int(), values.int())),
        ("libspla.torch", lambda: A.matrix.matmul(x.detach(), values=values)),
        ("libspla.torch", lambda: libspla.sddmm(A.matrix, (A @ x).detach(), x.mT)),
    ]:
        with pytest.raises(BAD_INPUT, match=pattern):
            mistake()
