"""Batches of dense operands, and values that come with the product."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    BAD_INPUT,
    COLUMNS,
    FORMATS,
    ROWS,
    assert_acts_as,
    assert_product,
    dense,
    untidy,
    with_values,
)

import libspla

S, _ = untidy("coo")


@pytest.mark.parametrize("batch", [(1,), (4,), (2, 3), (0,), (2, 0, 3)])
def test_batches_from_both_sides(kind, batch):
    A = libspla.matrix(S, kind.device)
    x, y = dense((*batch, COLUMNS, 5)), dense((*batch, 5, ROWS))
    assert_product(kind.result(A @ kind.put(x)), S, x)
    assert_product(kind.result(kind.put(y) @ A).swapaxes(-1, -2), S.T, y.swapaxes(-1, -2))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 3, 2), (2, 0, 3, 1)])
def test_batches_in_any_strides(writable_kind, order):
    """The slices keep the batch axes from merging."""
    kind, index = writable_kind, np.s_[::2, 1:, :, :4]
    if kind.name == "numba" and order[0] in (1, 2):
        pytest.skip("Numba uploads only C or Fortran order")

    def around(length):
        whole = dense((5, 3, length, 5), seed=length)
        return whole.transpose(order).copy().transpose(np.argsort(order))

    x, before = around(COLUMNS), around(ROWS)
    whole = kind.own(before)
    given, out = kind.wrap(kind.own(x)[index]), kind.wrap(whole[index])
    libspla.matrix(S, kind.device).matmul(given, out=out, alpha=2.0, beta=1.0)
    after = kind.get(whole)
    assert_product(after[index], S, x[index], 2.0, 1.0, before[index])
    after[index] = before[index]
    assert_array_equal(after, before)


def test_reversed_and_repeated_batches(device):
    x = np.broadcast_to(dense((3, 1, COLUMNS, 2))[::-1], (3, 4, COLUMNS, 2))
    assert_product(libspla.matrix(S, device) @ x, S, x)


@pytest.mark.parametrize("order", ["C", "F"])
def test_no_operand_is_copied(order):
    A = libspla.matrix(S).prepare().prepare(transpose=True)
    x, out = (np.ones((3, 3, rows, 1000), np.float32, order)[::2, :2] for rows in (COLUMNS, ROWS))
    tracemalloc.start()
    try:
        A.matmul(x, out=out)
        A.rmatmul(out.swapaxes(2, 3), out=x.swapaxes(2, 3))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < x[0, 0].nbytes / 2


@pytest.mark.parametrize(
    ("of_values", "of_x"), [((), ()), ((), (3,)), ((3,), ()), ((3,), (3,)), ((2, 1), (3,))]
)
def test_external_values(kind, of_values, of_x):
    A, values = libspla.matrix(S, kind.device), dense((*of_values, S.nnz), seed=4)
    x, y, given = dense((*of_x, COLUMNS, 2)), dense((*of_x, 2, ROWS)), kind.put(values)
    matrices = with_values(S, values)
    assert_product(kind.result(A.matmul(kind.put(x), values=given)), matrices, x)
    assert_allclose(kind.result(A.rmatmul(kind.put(y), values=given)), y @ matrices, rtol=1e-5)
    assert_acts_as(A, S)


def test_a_vector_meets_each_set_of_values(device):
    A, values = libspla.matrix(S, device).prepare().prepare(True), dense((3, S.nnz))
    x, y = dense(COLUMNS), dense(ROWS)
    assert_product(A.matmul(x, values=values), with_values(S, values), x)
    assert_allclose(A.rmatmul(y, values=values), y @ with_values(S, values), rtol=1e-5)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_views_of_external_values(device, layout, format):
    """The matrix is real and wider, and neither matters."""
    given, _ = untidy(layout, "float64")
    A, values = libspla.matrix(given, device, format), dense(2 * S.nnz, "complex64")[::2]
    M = with_values(given.tocoo(), values)
    for view, expected in [(A, M), (A.T, M.T), (A.H, M.conj().T), (A.H.T, M.conj())]:
        x = dense((view.shape[1], 3))
        y = view.matmul(x, values=values)
        assert y.dtype == np.complex64
        assert_product(y, expected, x)


def test_updates_and_external_values_leave_each_other_alone(device):
    A, x = libspla.matrix(S, device).prepare(product="external"), dense(COLUMNS)
    A.prepare(product="sampled")
    for factor in (2, 4):
        A.update_values(factor * S.data)
        before = A.nbytes
        assert_product(A.matmul(x, values=S.data), S, x)
        assert A.nbytes == before
        assert_product(A @ x, factor * S, x)


def test_bad_values(writable_kind):
    kind = writable_kind
    A, x = libspla.matrix(S, kind.device), kind.put(dense((2, COLUMNS, 2)))
    for shape in [(S.nnz - 1,), (S.nnz, 1), (2, S.nnz + 1)]:
        with pytest.raises(ValueError, match=f"{S.nnz} entries"):
            A.matmul(x, values=kind.put(dense(shape)))
    with pytest.raises(ValueError, match="broadcast"):
        A.matmul(x, values=kind.put(dense((3, S.nnz))))
    for values in (2.0, "text"):
        with pytest.raises(BAD_INPUT, match="values"):
            A.matmul(x, values=values)


def test_one_batch_of_out_overlaps_another_of_x(writable_kind):
    kind = writable_kind
    A = libspla.coo([0], [1], [1.0], (2, 2), kind.device, dtype="float32")
    whole = kind.own(dense((3, 4, 2, 2)))
    with pytest.raises(ValueError, match="overlap"):
        A.matmul(kind.wrap(whole[:2, :3]), out=kind.wrap(whole[1:, :3]))
    assert_array_equal(kind.get(whole), dense((3, 4, 2, 2)))


def test_values_on_another_device_than_x(streams):
    A = libspla.matrix(S, "cuda")
    for x, values in [(streams.put(dense(COLUMNS)), S.data), (dense(COLUMNS), streams.put(S.data))]:
        with pytest.raises(ValueError, match="values is on"):
            A.matmul(x, values=values)


@pytest.mark.parametrize(
    "options",
    [{"product": "fast"}, {"order": "K"}, {"dtype": "int32"}, {"dtype": "float16"}],
    ids=str,
)
def test_bad_options_to_prepare(options):
    with pytest.raises(BAD_INPUT):
        libspla.matrix(S).prepare(**options)
