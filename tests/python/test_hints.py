"""Which plan a dense operand gets. With `gpu_classes` the CPU chooses as a GPU does."""

import kinds
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from support import COLUMNS, FORMATS, ROWS, assert_product, dense, sparse, whole_numbers

import libspla

S = sparse()
OPERANDS = [(1, "C"), (1, "F")] + [(width, order) for order in "CF" for width in (2, 8, 9, 32, 33)]
WIDTHS = [4, 8, 16, 32, 1024]
COLUMN_MAJOR = [(width, "F") for width in WIDTHS]


@pytest.fixture(params=["numpy-cpu", "cupy-cuda"])
def arrays(request):
    """A kind of array that is read in place."""
    return kinds.make(request.param)


def in_order(arrays, host, order):
    return arrays.put(host) if order == "C" else arrays.put(host.T.copy()).T


def multiply_all(A, arrays, expected=S, operands=OPERANDS, **keywords):
    results = {}
    for width, order in operands:
        x = dense((A.shape[1], width))
        results[width, order] = arrays.get(A.matmul(in_order(arrays, x, order), **keywords))
        assert_product(results[width, order], expected, x)
    return results


@pytest.mark.parametrize(
    ("format", "row_major"),
    [("auto", [1, *WIDTHS]), ("packeted", [1, *WIDTHS]), ("coo", [1, 2, 1024]), ("csr", [1, 1024])],
)
def test_each_class_is_planned_once(arrays, gpu_classes, hints, format, row_major):
    A = libspla.matrix(S, arrays.device, format)
    for _ in range(2):
        multiply_all(A, arrays)
        assert hints == [(width, "C") for width in row_major] + COLUMN_MAJOR


@pytest.mark.parametrize(
    ("dtype", "widths"), [("float16", [32, 64, 2048]), ("complex128", [4, 8, 256])]
)
def test_classes_go_by_the_bytes_of_the_result_type(gpu_classes, hints, dtype, widths):
    A = libspla.matrix(S, dtype="float16")
    for width in (widths[0], widths[0] + 1, widths[1], widths[1] + 1, 1000):
        A @ dense((COLUMNS, width), dtype)
    assert hints == [(width, "C") for width in widths]


@pytest.mark.parametrize(("format", "widths"), [("auto", [1, 2]), *((f, [1]) for f in FORMATS)])
def test_classes_of_the_cpu(hints, format, widths):
    multiply_all(libspla.matrix(S, "cpu", format), kinds.make("numpy-cpu"))
    assert hints == [(width, "C") for width in widths]


def test_vendor_has_one_plan(gpu, hints):
    A = libspla.matrix(S, gpu, "vendor")
    for width, order in OPERANDS:
        A.prepare(columns=width, order=order)
    assert hints == [(1, "C")]


def test_sddmm_has_one_plan(gpu_classes, hints):
    A = libspla.matrix(S).prepare(columns=5, order="F", product="sampled")
    for width in (1, 40):
        libspla.sddmm(A, dense((ROWS, width)), dense((width, COLUMNS)))
    assert hints == [(1, "C")]


@pytest.mark.parametrize(("order", "transposed"), [("C", "F"), ("F", "C")])
def test_from_the_left_the_order_is_reversed(arrays, gpu_classes, hints, order, transposed):
    A, x = libspla.matrix(S, arrays.device), dense((5, ROWS))
    assert_product(arrays.get(in_order(arrays, x, order) @ A).T, S.T, x.T)
    A.prepare(transpose=True, columns=len(x), order=transposed)
    assert hints == [(8, transposed)]


def test_batches_and_broadcasts_count_by_their_last_axes(gpu_classes, hints):
    A = libspla.matrix(S)
    A @ dense((40, COLUMNS, 5))
    A @ np.broadcast_to(dense(5), (COLUMNS, 5))
    dense((40, 9, ROWS)) @ A
    np.broadcast_to(np.float32(1), (9, ROWS)) @ A
    assert hints == [(8, "C"), (16, "F")]


def test_host_arrays_reach_a_gpu_in_c_order(gpu, hints):
    A, x, y = libspla.matrix(S, gpu), dense((5, COLUMNS)).T, dense((ROWS, 5))
    assert_product(A @ x, S, x)
    assert_product((y.T @ A).T, S.T, y)
    assert hints == [(8, "C"), (8, "F")]


@pytest.mark.parametrize("format", ["auto", *FORMATS])
def test_bits_do_not_depend_on_earlier_calls(arrays, format):
    wide = sparse(shape=(40, 900))
    first, second = (
        multiply_all(libspla.matrix(wide, arrays.device, format), arrays, wide, operands)
        for operands in (OPERANDS, OPERANDS[::-1])
    )
    for operand in OPERANDS:
        assert_array_equal(first[operand], second[operand])


@pytest.mark.parametrize("updatable", [False, True])
@pytest.mark.parametrize("format", ["auto", *FORMATS])
def test_updates_reach_every_class(arrays, gpu_classes, hints, format, updatable):
    A = libspla.matrix(S, arrays.device, format, updatable=updatable)
    multiply_all(A, arrays)
    classes = len(hints)
    for factor in (2, 4):
        A.update_values(factor * S.data)
        multiply_all(A, arrays, factor * S)
    assert len(hints) == (classes if updatable else 2 * classes)


def test_nbytes_counts_every_copy(device, gpu_classes):
    A = libspla.matrix(S, device, "packeted")
    for width, order in [(1, "C"), (8, "C"), (32, "C"), (33, "C"), *COLUMN_MAJOR]:
        before = A.nbytes
        assert A.prepare(columns=width, order=order).nbytes >= before + S.data.nbytes


@pytest.mark.parametrize(("format", "product"), [("csr", "own"), ("auto", "external")])
def test_equal_plans_are_kept_once(arrays, gpu_classes, format, product):
    """`auto` reads external values in place only if the indices are on the device too."""
    given = map(arrays.put, (S.indptr, S.indices, S.data))
    A = libspla.csr(*given, S.shape, arrays.device, format).prepare(product=product)
    before = A.nbytes
    for width, order in OPERANDS:
        A.prepare(columns=width, order=order, product=product)
    assert A.nbytes == before
    assert len(set(A._store.plans.values())) == 1


def test_a_plan_with_panels_is_kept_apart(gpu):
    side, width = 1 << 15, 32
    columns = np.random.default_rng(0).integers(0, side, 8 * side)
    M = sp.csr_array((whole_numbers(8 * side, 0), columns, 8 * np.arange(side + 1)), (side, side))
    A, x = libspla.matrix(M, gpu, "csr").prepare(transpose=True), whole_numbers((width, side), 1)
    before = A.nbytes
    assert_array_equal(x @ A, x @ M)
    assert A.nbytes >= before + 2 * x.nbytes


def test_format_is_known_after_any_width(device):
    assert libspla.matrix(S, device).prepare(columns=5).format in FORMATS


def test_a_capture_borrows_the_nearest_plan(gpu_classes, hints, monkeypatch):
    A = libspla.matrix(S, format="packeted").prepare(transpose=True, columns=9)
    store, key = A._store, A._key
    vector, narrow, by_columns = (
        store.plans_for(key, 0, *operand) for operand in [(1, False), (8, False), (32, True)]
    )
    with monkeypatch.context() as capturing:
        capturing.setattr(libspla._driver, "capture_id", lambda stream: 1)
        assert store.plans_for(key, 0, 1) is vector
        assert store.plans_for(key, 0, 32) is narrow
        assert store.plans_for(key, 0, 8, True) is by_columns
    assert hints[4:] == []
    A.prepare(columns=32)
    assert hints[4:] == [(32, "C")]


def test_a_width_in_the_place_of_transpose_is_refused():
    with pytest.raises(TypeError, match="columns="):
        libspla.coo([0], [0], [1.0], (1, 1)).prepare(32)
