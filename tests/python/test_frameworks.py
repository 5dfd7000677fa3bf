"""What is special to torch, CuPy and JAX."""

import kinds
import numpy as np
import pytest
from support import (
    BAD_INPUT,
    COLUMNS,
    ROWS,
    assert_acts_as,
    assert_product,
    dense,
    device_name,
    need,
    sparse,
    untidy,
)

import libspla

pytestmark = pytest.mark.filterwarnings("ignore:Sparse .*:UserWarning")


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int64"])
@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_torch_sparse(torch, device, layout, dtype):
    S = sparse(dtype)
    tensor = torch.tensor(S.toarray()).to_sparse(layout=getattr(torch, f"sparse_{layout}"))
    A = libspla.matrix(tensor.to(device))
    assert (A.device, A.nnz) == (device_name(device), S.nnz)
    assert A.dtype == np.result_type(dtype, np.float32)
    assert_acts_as(A, S)
    assert_acts_as(libspla.matrix(tensor.to(device), device="cpu"), S)
    assert_acts_as(libspla.matrix(tensor, device=torch.device(device)), S)


def test_torch_uncoalesced(torch, device):
    S, (rows, columns, values) = untidy("coo")
    indices = torch.tensor(np.stack([rows, columns]), dtype=torch.int64)
    tensor = torch.sparse_coo_tensor(indices, torch.tensor(values), S.shape, device=device)
    A = libspla.matrix(tensor)
    assert not tensor.is_coalesced()
    assert A.nnz == values.size
    assert_acts_as(A, S)


def test_torch_tensors_that_are_no_sparse_matrix(torch):
    for tensor in (
        torch.ones(3, 3),
        torch.ones(3).to_sparse(),
        torch.ones(2, 3, 3).to_sparse(),
        torch.ones(2, 3, 3).to_sparse_csr(),
        torch.ones(3, 3).to_sparse(1),
    ):
        with pytest.raises(BAD_INPUT):
            libspla.matrix(tensor)


def test_torch_advice_on_a_dense_tensor_works(torch):
    S = sparse(shape=(6, 4))
    tensor = torch.tensor(S.toarray())
    with pytest.raises(TypeError) as refusal:
        libspla.matrix(tensor)
    remedy = str(refusal.value).split()[-1].removesuffix("()")
    assert_acts_as(libspla.matrix(getattr(tensor, remedy)()), S)


@pytest.mark.filterwarnings("ignore:.*nested tensors:UserWarning")
def test_torch_operands_that_have_no_dense_memory(torch, device):
    A, x = libspla.matrix(sparse(shape=(4, 4)), device).prepare(), torch.ones(4, 1, device=device)
    nested = torch.nested.nested_tensor([x, x])
    for other in (x.to_sparse(), x.to_sparse_csr(), x.to("meta"), nested):
        with pytest.raises(BAD_INPUT):
            A @ other
        with pytest.raises(BAD_INPUT):
            other @ A
        with pytest.raises(BAD_INPUT):
            A.matmul(x, out=other)
    with pytest.raises(TypeError, match="vmap"):
        torch.vmap(A.matmul)(torch.ones(2, 4, device=device))


@pytest.mark.parametrize("old_torch", [False, True])
@pytest.mark.parametrize("width", [(), (2,)])
def test_torch_notices_that_out_was_overwritten(torch, device, monkeypatch, width, old_torch):
    if old_torch:
        adapter = need("libspla._kinds.torch")
        monkeypatch.setattr(adapter, "_increment_versions", adapter._write_nothing)
    A, x = libspla.matrix(sparse(), device).prepare(), torch.ones(COLUMNS, *width, device=device)
    out = torch.ones(ROWS, *width, device=device)
    loss = (torch.ones_like(out, requires_grad=True) * out).sum()
    A.matmul(x, out=out)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert torch.equal(A.matmul(x, out=torch.empty_like(out)), out)


def test_torch_lazy_conjugate_and_negative(torch, device):
    S, x = sparse("complex64"), dense(COLUMNS, "complex64")
    conjugate = torch.tensor(x, device=device).conj()
    negative = conjugate.imag
    assert conjugate.is_conj() and negative.is_neg()
    assert_product((libspla.matrix(S, device) @ conjugate).cpu().numpy(), S, x.conj())
    assert_product((libspla.matrix(S.real, device) @ negative).cpu().numpy(), S.real, -x.imag)

    arrays = [torch.tensor(array, device=device) for array in (S.indptr, S.indices, S.data)]
    assert_acts_as(libspla.csr(arrays[0], arrays[1], arrays[2].conj(), S.shape), S.conj())


def test_torch_lazy_conjugate_as_out_is_right_or_refused(torch, device):
    S, x = sparse("complex64"), dense(COLUMNS, "complex64")
    out = torch.zeros(ROWS, dtype=torch.complex64, device=device).conj()
    try:
        libspla.matrix(S, device).matmul(torch.tensor(x, device=device), out=out)
    except BAD_INPUT:
        assert not out.resolve_conj().cpu().numpy().any()
    else:
        assert_product(out.resolve_conj().cpu().numpy(), S, x)


def test_torch_gradients_are_refused(torch, device):
    A, host = libspla.matrix(sparse(), device), dense(COLUMNS)
    x = torch.nn.Parameter(torch.tensor(host, device=device))
    with pytest.raises(BAD_INPUT, match="grad"):
        A @ x
    with pytest.raises(BAD_INPUT, match="grad"):
        A.matmul(x.detach(), out=torch.zeros(ROWS, device=device, requires_grad=True))
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            y = A @ x
        assert_product(y.cpu().numpy(), sparse(), host)


def test_torch_defaults_do_not_reach_the_result(torch, device):
    x = torch.tensor(dense(COLUMNS), device=device)
    with torch.device("meta"):
        y = libspla.matrix(sparse(), device) @ x
    assert_product(y.cpu().numpy(), sparse(), dense(COLUMNS))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("container", ["matrix", "array"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_cupy_sparse(cupy, layout, container, dtype):
    make = getattr(need("cupyx.scipy.sparse"), f"{layout}_{container}", None)
    if make is None:
        pytest.skip("this CuPy has no sparse arrays")
    S = sparse(dtype).asformat(layout)
    A = libspla.matrix(make(S))
    assert (A.device, A.dtype, A.nnz) == ("cuda:0", dtype, S.nnz)
    assert_acts_as(A, S)
    assert_acts_as(libspla.matrix(make(S), device="cpu"), S)


def test_cupy_diagonals(cupy):
    diagonals = cupy.asarray(np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]))
    offsets = cupy.asarray(np.array([0, 1], np.int32))
    A = libspla.matrix(need("cupyx.scipy.sparse").dia_matrix((diagonals, offsets), shape=(3, 3)))
    assert A.device == "cuda:0"
    assert_acts_as(A, np.array([[1.0, 5.0, 0.0], [0.0, 2.0, 6.0], [0.0, 0.0, 3.0]]))


def test_jax_cannot_be_out_or_traced(device):
    kind = kinds.make(f"jax-{device}")
    A, x = libspla.matrix(sparse(), device), kind.put(dense(COLUMNS))
    with pytest.raises(BAD_INPUT):
        A.matmul(x, out=kind.put(dense(ROWS)))
    with pytest.raises(BAD_INPUT):
        kind.jax.jit(lambda traced: A @ traced)(x)


def test_jax_work_in_flight(device):
    kind, x = kinds.make(f"jax-{device}"), dense(COLUMNS)
    A = libspla.matrix(sparse(), device).prepare()
    loop = kind.jax.lax.fori_loop
    slow = kind.jax.jit(lambda x: x * loop(0, 2000, lambda _, total: total + 1, x[0] * 0))
    for factor in (1, 2):
        y = A @ slow(kind.put(factor * x))
        assert_product(kind.result(y), sparse(), 2000 * factor * x)
