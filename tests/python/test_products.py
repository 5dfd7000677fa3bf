"""Products with every kind of dense array."""

import pickle

import kinds
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from support import COLUMNS, ROWS, TYPES, assert_acts_as, assert_product, dense, sparse

import libspla

S = sparse()


@pytest.mark.parametrize("width", [(), (1,), (5,), (0,)])
def test_shapes(kind, width):
    x = dense((COLUMNS, *width))
    given = kind.put(x)
    y = kind.result(libspla.matrix(S, kind.device) @ given)
    assert y.dtype == np.float32
    assert_product(y, S, x)
    assert_array_equal(kind.get(given), x)


@pytest.mark.parametrize("shape", [(0, 4), (4, 0)])
def test_empty_matrix(kind, shape):
    A = libspla.matrix(sp.csr_array(shape, dtype=np.float32), kind.device)
    assert_array_equal(kind.result(A @ kind.put(dense(shape[1]))), np.zeros(shape[0]))


@pytest.mark.parametrize("height", [(), (1,), (3,)])
def test_from_the_left(kind, height):
    C = sparse("complex64")
    x = dense((*height, ROWS), "complex64")
    assert_product(kind.result(kind.put(x) @ libspla.matrix(C, kind.device)).T, C.T, x.T)


def test_results_are_independent(kind):
    A, x = libspla.matrix(S, kind.device), dense(COLUMNS)
    first, second = A @ kind.put(x), A @ kind.put(2 * x)
    chained = A.T @ first
    del A
    assert_product(kind.result(first), S, x)
    assert_product(kind.result(second), S, 2 * x)
    assert_product(kind.result(chained), S.T, kind.get(first))


@pytest.mark.parametrize("width", [(), (1,), (3,)])
@pytest.mark.parametrize(("alpha", "beta"), [(1.0, 0.0), (2, 1), (np.float32(-0.5), 3.0), (0, 2)])
def test_out(writable_kind, width, alpha, beta):
    kind, x, before = writable_kind, dense((COLUMNS, *width)), dense((ROWS, *width), seed=2)
    out = kind.put(before if beta else np.full_like(before, np.nan))
    A = libspla.matrix(S, kind.device)
    assert A.matmul(kind.put(x), out=out, alpha=alpha, beta=beta) is out
    assert_product(kind.get(out), S, x, alpha, beta, before)


def test_alpha_without_out(kind):
    x = dense(COLUMNS)
    y = kind.result(libspla.matrix(S, kind.device).matmul(kind.put(x), alpha=-2.0))
    assert y.dtype == np.float32
    assert_product(y, S, x, alpha=-2.0)


STEPS = {
    "every other": ((), np.s_[::2]),
    "offset": ((), np.s_[1:]),
    "column": ((4,), np.s_[::2, 1]),
    "block": ((6,), np.s_[::2, 1::2]),
    "reversed": ((), np.s_[::-1]),
    "reversed block": ((3,), np.s_[::-1, ::-1]),
}


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("name", STEPS)
def test_strided_input_and_output(writable_kind, name, order):
    kind, (width, index) = writable_kind, STEPS[name]
    if "reversed" in name and kind.name not in ("numpy", "cupy", "interface"):
        pytest.skip("this kind has no negative strides")

    def around(length):
        rows = {"offset": length + 1, "reversed": length}.get(name.split()[0], 2 * length)
        return np.asarray(dense((rows, *width), seed=length), order=order)

    x, before = around(COLUMNS), around(ROWS)
    A, given, whole = (
        libspla.matrix(S, kind.device),
        kind.wrap(kind.own(x)[index]),
        kind.own(before),
    )
    assert_product(kind.result(A @ given), S, x[index])
    A.matmul(given, out=kind.wrap(whole[index]), beta=1.0)
    after = kind.get(whole)
    assert_product(after[index], S, x[index], beta=1.0, before=before[index])
    after[index] = before[index]
    assert_array_equal(after, before)


def test_fortran_order(kind):
    x = np.asfortranarray(dense((COLUMNS, 4)))
    assert_product(kind.result(libspla.matrix(S, kind.device) @ kind.put(x)), S, x)


def test_broadcast_on_a_gpu(streams):
    x = dense((COLUMNS, 1))
    framework = getattr(streams, streams.name)
    y = libspla.matrix(S, "cuda") @ framework.broadcast_to(streams.put(x), (COLUMNS, 3))
    assert_product(streams.result(y), S, np.repeat(x, 3, axis=1))


def unaligned(x):
    copy = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy


def field(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("tag", "u1")])
    records["value"] = x
    return records["value"]


def swapped(x):
    return x.astype(x.dtype.newbyteorder())


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def broadcast(x):
    return np.broadcast_to(x[:1], x.shape)


@pytest.mark.parametrize("width", [(), (3,)])
@pytest.mark.parametrize(
    "disguise", [unaligned, field, swapped, read_only, broadcast, np.ndarray.tolist, tuple]
)
def test_unusual_host_input(device, disguise, width):
    x = disguise(dense((COLUMNS, *width)))
    A = libspla.matrix(S, device)
    for y in (A @ x, A @ x):  # The second is planned, and may take the short cut.
        assert y.dtype == (S @ x).dtype
        assert_product(y, S, x, eps=1e-6)


def unpickled(x):
    """Its dtype equals NumPy's own, but is another object."""
    return pickle.loads(pickle.dumps(x))


@pytest.mark.parametrize("disguise", [np.array, read_only, unpickled])
def test_contiguous_vectors_take_the_short_cut(monkeypatch, disguise):
    A = libspla.matrix(S).prepare().prepare(transpose=True)
    x, y, out = disguise(dense(COLUMNS)), disguise(dense(ROWS)), unpickled(dense(ROWS))
    monkeypatch.setattr("libspla._matrix.Product", None)
    assert_product(A @ x, S, x)
    assert_product(y @ A, S.T, y)
    assert_product(A.matmul(x, out=out, alpha=np.float32(2)), S, x, alpha=2)


@pytest.mark.parametrize("disguise", [unaligned, field])
def test_unusual_host_output(device, disguise):
    x, before = dense(COLUMNS), dense(ROWS)
    out = disguise(before)
    assert libspla.matrix(S, device).prepare().matmul(x, out=out, beta=1.0) is out
    assert_product(out, S, x, beta=1.0, before=before)


def test_list_from_the_left(device):
    x = dense(ROWS, "float64")
    assert_product(x.tolist() @ libspla.matrix(S, device), S.T, x)


def test_halves_of_one_array(writable_kind):
    kind, both = writable_kind, dense(COLUMNS + ROWS)
    whole = kind.own(both)
    x, out = kind.wrap(whole[:COLUMNS]), kind.wrap(whole[COLUMNS:])
    libspla.matrix(S, kind.device).matmul(x, out=out)
    assert_product(kind.get(whole)[COLUMNS:], S, both[:COLUMNS])


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", TYPES)
def test_views(device, dtype, layout):
    C = sparse(dtype).asformat(layout)
    A = libspla.matrix(C, device)
    for view, expected in [
        (A.T, C.T),
        (A.transpose(), C.T),
        (A.H, C.conj().T),
        (A.conj(), C.conj()),
        (A.T.T, C),
        (A.H.H, C),
        (A.H.T, C.conj()),
        (A.conj().H, C.T),
    ]:
        assert (view.nnz, view.dtype, view.device) == (A.nnz, A.dtype, A.device)
        assert_acts_as(view, expected)
        assert_array_equal(view.to_scipy().toarray(), expected.toarray())


def test_only_stored_entries_meet_nan(device):
    A = libspla.coo([0, 1], [0, 1], [2.0, 0.0], (3, 3), device=device)
    assert_array_equal(A @ np.array([1.0, np.nan, np.inf]), [2.0, np.nan, 0.0])


class Standard(kinds.OnlyDLPack):
    """An array of a library that follows the array API standard."""

    def __array_namespace__(self, api_version=None):
        return Standard

    @staticmethod
    def from_dlpack(array, **options):
        on_host = array.__dlpack_device__()[0] == 1
        return Standard((np if on_host else kinds.make("cupy-cuda").cupy).from_dlpack(array))


def test_array_namespace_gives_the_same_kind(device):
    kind, x = kinds.make(f"dlpack-{device}"), dense((COLUMNS, 2))
    y = libspla.matrix(S, device) @ Standard(kind.own(x))
    assert type(y) is Standard
    assert_product(kind.get(y), S, x)


def test_dlpack_before_version_one(device):
    class Old(kinds.OnlyDLPack):
        def __dlpack__(self, stream=None):
            return self.hidden.__dlpack__(stream=stream)

    kind, x = kinds.make(f"dlpack-{device}"), dense(COLUMNS)
    assert_product(kind.result(libspla.matrix(S, device) @ Old(kind.own(x))), S, x)


@pytest.mark.parametrize("consumer", ["cupy interface", "cupy dlpack", "torch dlpack"])
def test_device_array_has_both_protocols(cupy, consumer):
    x = dense((COLUMNS, 2))
    y = libspla.matrix(S, "cuda") @ kinds.make("interface-cuda").put(x)
    name, protocol = consumer.split()
    kind = kinds.make(f"{name}-cuda")
    view = cupy.asarray(y) if protocol == "interface" else getattr(kind, name).from_dlpack(y)
    assert view.__cuda_array_interface__["data"][0] == y.__cuda_array_interface__["data"][0]
    del y
    _other = libspla.matrix(S, "cuda") @ kinds.make("interface-cuda").put(2 * x)
    assert_product(kind.get(view), S, x)


def test_a_cpu_plans_again_for_columns_after_a_vector():
    M = sp.random(60, 50, density=0.2, format="csr", random_state=1)
    A = libspla.matrix(M, device="cpu", updatable=True)
    X = np.arange(150.0).reshape(50, 3)
    A @ X[:, 0].copy()
    for_vectors = A.nbytes
    A @ X
    for_both = A.nbytes
    assert A.format == "packeted" and for_both > for_vectors

    A.update_values(2 * M.data)
    np.testing.assert_allclose(A @ X, 2 * M @ X)
    np.testing.assert_allclose(A @ X[:, 1], 2 * M @ X[:, 1])
    assert A.nbytes == for_both
