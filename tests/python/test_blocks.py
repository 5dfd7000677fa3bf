"""A Matrix of blocks: its sources, products, conversions, updates and pickles."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from support import BAD_INPUT, TYPES, assert_acts_as, assert_product, dense, need, sparse

import libspla

# Unsorted, with a duplicate and an empty block row.
OFFSETS, COLUMNS = np.int32([0, 3, 3, 5]), np.int32([3, 0, 3, 2, 1])


def blocks(dtype="float32", block=(2, 3)):
    shape = 3 * block[0], 4 * block[1]
    return sp.bsr_array((dense((5, *block), dtype), COLUMNS.copy(), OFFSETS.copy()), shape)


@pytest.mark.parametrize("format", ["auto", "bsr", "csr"])
@pytest.mark.parametrize("dtype", TYPES)
def test_scipy_blocks_stay_blocks(device, dtype, format):
    S = blocks(dtype)
    A = libspla.matrix(S, device, format)
    assert (A.block, A.T.block, A.nnz) == ((2, 3), (3, 2), 30)
    assert "2x3 blocks" in repr(A)
    D = S.toarray()
    for view, expected in ((A, D), (A.H, D.conj().T), (A.conj(), D.conj())):
        assert_acts_as(view, expected)
        assert_array_equal(view.to_scipy().toarray(), expected)
        assert_acts_as(libspla.matrix(view), expected)
    assert A.format == format.replace("auto", "bsr")
    x = dense((2, 12, 7), dtype)
    assert_product(A @ x, D, x)
    back = A.to_scipy()
    assert type(back) is sp.bsr_array
    for name in ("indptr", "indices", "data"):
        assert_array_equal(getattr(back, name), getattr(S, name))


@pytest.mark.parametrize("copy", [True, False])
def test_raw_arrays_with_partial_blocks(kind, copy):
    S = blocks()
    values = S.data.copy()
    values[3:, 1] = np.nan  # beyond the last row
    A = libspla.bsr(*map(kind.put, (OFFSETS, COLUMNS, values)), (5, 10), kind.device, copy=copy)
    expected = S.toarray()[:5, :10]
    assert_acts_as(A, expected)
    assert_array_equal(A.to_scipy().toarray(), expected)
    assert_array_equal(A.T.to_csr().to_scipy().toarray(), expected.T)


def test_no_values_means_ones_and_no_blocks_means_zero(device):
    S = blocks("float64")
    S.data[:] = 1
    assert_acts_as(libspla.bsr(OFFSETS, COLUMNS, None, S.shape, device, block=(2, 3)), S)
    empty = libspla.bsr([0, 0], [], np.ones((0, 2, 2)), (2, 4), device)
    assert_acts_as(empty, np.zeros((2, 4)))
    assert empty.to_bsr(1).nnz == empty.to_scipy().nnz == 0


@pytest.mark.filterwarnings("ignore:Sparse .* beta state", "ignore:Sparse invariant")
@pytest.mark.parametrize("layout", ["sparse_bsr", "sparse_bsc"])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_torch_blocks(torch, device, dtype, layout):
    D = torch.tensor(blocks(block=(16, 8)).toarray()).to(getattr(torch, dtype))
    tensor = D.to_sparse(layout=getattr(torch, layout), blocksize=(16, 8)).to(device)
    for source, expected, block in ((tensor, D, (16, 8)), (tensor.t(), D.T, (8, 16))):
        A = libspla.matrix(source, copy=False)
        assert (A.block, A.nnz) == (block, 4 * 128)
        identity = torch.eye(A.shape[1]).to(device, D.dtype)
        assert torch.equal((A @ identity).cpu(), expected)
        assert torch.equal((identity @ A.T).cpu(), expected.T)
        for other in (A, A.to_bsr(4), pickle.loads(pickle.dumps(A))):
            assert_array_equal(other.to_scipy().toarray(), expected.float())


@pytest.mark.parametrize("block", [1, 4, (3, 5)])
def test_to_bsr_and_back(kind, block):
    S = sparse()
    A = libspla.csr(*map(kind.put, (S.indptr, S.indices, S.data)), S.shape, kind.device)
    B = A.to_bsr(block)
    assert (A.block, B.device, B.block) == (None, A.device, tuple(np.broadcast_to(block, 2)))
    coordinates = np.transpose(S.nonzero()) // B.block
    assert B.nnz == len(np.unique(coordinates, axis=0)) * np.prod(B.block)
    assert_acts_as(B, S)
    assert_acts_as(B.T.to_bsr(2), S.T)
    assert B.to_csr().block is None
    assert_array_equal(B.to_csr().to_scipy().toarray(), S.toarray())


def test_updates_as_blocks_or_flat_reach_every_view(kind):
    S = blocks()
    A = libspla.matrix(S, kind.device).prepare()
    for factor, shape in ((2, S.data.shape), (4, -1)):
        A.update_values(kind.put(factor * S.data.reshape(shape)))
        assert_acts_as(A, factor * S.toarray())
    B = libspla.matrix(A.T)
    B.update_values(2 * B.to_scipy().data)
    assert_acts_as(B, 8 * S.toarray().T)
    assert_array_equal(A.to_bsr((2, 3)).to_scipy().toarray(), 4 * S.toarray())
    with pytest.raises(ValueError, match=r"\(5, 2, 3\)"):
        A.update_values(S.data.swapaxes(1, 2))


def test_sampled_product_and_external_values(device):
    S = blocks("float64")
    A, left, right = libspla.matrix(S, device), dense((6, 4), "float64"), dense((4, 12), "float64")
    tiles = (left @ right).reshape(3, 2, 4, 3).swapaxes(1, 2)[[0, 0, 0, 2, 2], COLUMNS]
    sampled = libspla.sddmm(A, left, right)
    assert_allclose(sampled, tiles.ravel())
    assert_allclose(libspla.sddmm(A.T, right.T, left.T), tiles.ravel())
    S.data = tiles
    assert_product(A.matmul(right.T, values=sampled), S, right.T)


def test_gradients_through_an_operator(torch, device):
    A = need("libspla.torch").Operator(libspla.matrix(blocks("complex128"), device))
    x, values = (
        torch.tensor(dense(shape, "complex128"), device=device, requires_grad=True)
        for shape in ((12, 2), A.nnz)
    )
    assert torch.autograd.gradcheck(A.matmul, (x, values), fast_mode=True)
    assert torch.autograd.gradcheck(A.T.rmatmul, (x.mT, values), fast_mode=True)


def test_options_reach_the_plans_and_survive_a_pickle(device, plan_options):
    S = blocks()
    A = libspla.matrix(S, device, "bsr", finite_inputs=True, tf32=True, updatable=True)
    assert A.__getstate__()["version"] == 2
    B = pickle.loads(pickle.dumps(A.T))
    assert (B.block, B.format) == ((3, 2), "bsr")
    assert_product(B @ dense(6), S.T, dense(6), eps=2e-3)
    A.to_bsr(2).prepare()
    both = libspla._abi.SPLA_OPTION_FINITE_INPUTS | libspla._abi.SPLA_OPTION_TF32
    assert [given.flags for given in plan_options] == [both, both]


def test_a_gpu_keeps_a_plan_for_each_class_of_width(gpu_classes, hints):
    A = libspla.matrix(blocks())
    for columns, order in ((1, "C"), (2, "C"), (64, "F"), (65, "F"), (513, "C"), (9000, "C")):
        A.prepare(columns=columns, order=order)
    assert hints == [(1, "C"), (64, "C"), (128, "C"), (4096, "C")]


def test_write(tmp_path):
    libspla.matrix(blocks()).T.write(tmp_path / "A.mtx")
    assert_acts_as(libspla.read(tmp_path / "A.mtx", dtype="float32"), blocks().toarray().T)


def test_bad_input_names_the_argument(device):
    values = blocks().data

    def make(offsets=OFFSETS, columns=COLUMNS, values=values, **options):
        return libspla.bsr(offsets, columns, values, (6, 12), device, **options)

    for word, action in [
        ("offsets", lambda: make(offsets=OFFSETS[1:])),
        ("41", lambda: make(columns=[3, 0, 41, 2, 1])),
        ("values", lambda: make(values=values.ravel())),
        ("values", lambda: make(values=values[1:])),
        ("values", lambda: make(block=(2, 4), columns=COLUMNS % 3)),
        ("block=", lambda: make(values=None)),
        ("block", lambda: make().to_bsr(0)),
        ("block", lambda: make().to_bsr("2")),
        ("to_bsr", lambda: libspla.matrix(sparse(), device, "bsr")),
    ]:
        with pytest.raises(BAD_INPUT, match=word):
            action()


@pytest.mark.parametrize("vectors", ["portable", None])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_cpu_paths_give_the_same_bits(monkeypatch, dtype, vectors):
    if vectors:
        monkeypatch.setenv("SPLA_CPU_VECTORS", vectors)
    random = np.random.default_rng(3)
    x, y = (random.standard_normal((length, 63)).astype(dtype) for length in (23, 19))
    for block in [(1, 1), (2, 2), (3, 5), (4, 4), (4, 1), (7, 7), (8, 8)]:
        whole = (random.standard_normal((19, 23)) * (random.random((19, 23)) < 0.3)).astype(dtype)
        A = libspla.matrix(sp.csr_array(whole)).to_bsr(block)
        by_rows = A.matmul(x, out=y.copy(), alpha=0.3, beta=0.7)
        assert_allclose(by_rows, 0.3 * whole @ x + 0.7 * y, atol=1e-5)
        by_columns = A.matmul(x.copy("F"), out=y.copy("F"), alpha=0.3, beta=0.7)
        assert_array_equal(by_rows, by_columns)
        assert_array_equal(by_rows[:, 0], A.matmul(x[:, 0], y[:, 0].copy(), 0.3, 0.7))
