"""update_values."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import (
    BAD_INPUT,
    COLUMNS,
    FORMATS,
    assert_acts_as,
    assert_product,
    dense,
    sparse,
    untidy,
)

import libspla


@pytest.mark.parametrize("updatable", [False, True])
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_update_reaches_everything(device, layout, format, updatable):
    S, _ = untidy(layout, "complex64")
    A = libspla.matrix(S, device, format, updatable=updatable)
    T, H, conjugate, wide = A.T, A.H, A.conj(), dense(COLUMNS, "complex128")
    for seed in (None, 7, 8):
        if seed:
            S.data = dense(S.nnz, "complex64", seed)
            A.update_values(S.data)
        assert_acts_as(A, S)
        assert_acts_as(T, S.T)
        assert_acts_as(H, S.conj().T)
        assert_acts_as(conjugate, S.conj())
        assert_product(A @ wide, S, wide, eps=1e-6)
        assert_array_equal(A.to_scipy().data, S.data)
    assert_acts_as(pickle.loads(pickle.dumps(A)), S)


@pytest.mark.parametrize("updatable", [False, True])
def test_values_of_each_kind(kind, updatable):
    S, wide = sparse(), dense(COLUMNS, "float64")
    A = libspla.matrix(S, kind.device, updatable=updatable).prepare()
    A @ wide
    for factor in (2, 4):
        A.update_values(kind.put(factor * S.data))
        assert_acts_as(A, factor * S)
        assert_product(A @ wide, factor * S, wide)
        assert_array_equal(A.to_scipy().data, factor * S.data)


def test_values_are_taken_at_once(writable_kind):
    kind, S = writable_kind, sparse()
    A = libspla.matrix(S, kind.device, updatable=True)
    values = kind.put(2 * S.data)
    A.update_values(values)
    libspla.coo([], [], None, (S.nnz, 1), dtype="float32", device=kind.device).matmul(
        kind.put(dense(1)), out=values
    )
    assert not kind.get(values).any()
    assert_acts_as(A, 2 * S)


@pytest.mark.parametrize("updatable", [False, True])
def test_borrowed_arrays_are_never_written(kind, updatable):
    S, arrays = untidy("csr")
    given = [kind.put(array) for array in arrays]
    A = libspla.csr(
        *given, S.shape, device=kind.device, format="csr", copy=False, updatable=updatable
    ).prepare()
    for factor in (2, 4):
        A.update_values(kind.put(factor * S.data))
        assert_acts_as(A, factor * S)
    for array, before in zip(given, arrays, strict=True):
        assert_array_equal(kind.get(array), before)


def test_update_through_a_view(device):
    S = sparse("complex64")
    A = libspla.matrix(S, device).prepare()
    S.data = dense(S.nnz, "complex64", seed=7)
    A.T.update_values(S.data)
    with pytest.raises(ValueError, match="conjugated"):
        A.H.update_values(2 * S.data)
    assert_array_equal(A.T.to_scipy().data, S.data)
    assert_acts_as(A, S)


@pytest.mark.parametrize("layout", ["bsr", "dia", "dok", "lil"])
def test_order_is_that_of_to_scipy(device, layout):
    A = libspla.matrix(sparse().asformat(layout), device)
    S = A.to_scipy()
    S.data = dense(S.data.shape, seed=7)
    A.update_values(S.data)
    assert_acts_as(A, S)


def test_values_are_converted(device):
    S = sparse()
    A = libspla.csr(S.indptr, S.indices, None, S.shape, dtype="float32", device=device).prepare()
    numbers = np.arange(S.nnz)
    for values in (numbers.tolist(), 2.0 * numbers, numbers.astype(np.float32)[::-1]):
        A.update_values(values)
        S.data[:] = values
        assert A.dtype == np.float32
        assert_acts_as(A, S)


def test_refused_update_changes_nothing(device):
    S = sparse()
    A = libspla.matrix(S, device).prepare()
    for values in (dense(S.nnz - 1), dense(1), dense((S.nnz, 2)), dense(S.nnz, "complex64"), None):
        with pytest.raises(BAD_INPUT):
            A.update_values(values)
    assert_acts_as(A, S)
