"""libspla.sddmm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import BAD_INPUT, COLUMNS, ROWS, TYPES, dense, untidy

import libspla

S, _ = untidy("coo")
LEFT, RIGHT = dense((ROWS, 5), seed=5), dense((5, COLUMNS), seed=6)


def sampled(S, left, right):
    positions = S.tocoo()
    return (left.astype(np.complex128) @ right)[..., positions.row, positions.col]


def assert_close(result, expected):
    assert result.shape == expected.shape
    assert_allclose(result, expected, rtol=16 * float(np.finfo(result.dtype).eps))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_entries_come_in_the_callers_order(kind, layout):
    given, _ = untidy(layout)
    A, expected = libspla.matrix(given, kind.device), sampled(given, LEFT, RIGHT)
    assert_close(kind.result(libspla.sddmm(A, kind.put(LEFT), kind.put(RIGHT))), expected)
    assert_close(kind.result(libspla.sddmm(A.T, kind.put(RIGHT.T), kind.put(LEFT.T))), expected)


@pytest.mark.parametrize("inner", [0, 1, 33])
@pytest.mark.parametrize(
    ("of_left", "of_right"), [((), ()), ((3,), ()), ((2, 1), (3,)), ((0,), ())]
)
def test_batches(kind, of_left, of_right, inner):
    left, right = dense((*of_left, ROWS, inner)), dense((*of_right, inner, COLUMNS), seed=2)
    result = libspla.sddmm(libspla.matrix(S, kind.device), kind.put(left), kind.put(right))
    assert_close(kind.result(result), sampled(S, left, right))


@pytest.mark.parametrize(("alpha", "beta"), [(1.0, 0.0), (2, 1), (0, 3.0)])
def test_strided_out(writable_kind, alpha, beta):
    kind, before = writable_kind, dense(2 * S.nnz)
    whole = kind.own(before)
    A, out = libspla.matrix(S, kind.device), kind.wrap(whole[::2])
    assert libspla.sddmm(A, kind.put(LEFT), kind.put(RIGHT), out, alpha, beta) is out
    assert_close(kind.get(whole)[::2], alpha * sampled(S, LEFT, RIGHT) + beta * before[::2])
    assert_array_equal(kind.get(whole)[1::2], before[1::2])


@pytest.mark.parametrize("dtype", [*TYPES, "float16"])
def test_the_operands_alone_decide_the_type(device, dtype):
    A = libspla.matrix(S, device, "packeted", dtype="complex128").conj()
    for other in (dtype, "float32", "int8"):
        left, right = dense((ROWS, 3), dtype), dense((3, COLUMNS), other)
        result = libspla.sddmm(A, left, right)
        assert result.dtype == np.result_type(dtype, other)
        assert_close(result, sampled(S, left, right))


def test_no_entries(device):
    A = libspla.coo([], [], None, S.shape, device)
    assert libspla.sddmm(A, LEFT, RIGHT).shape == (0,)


def test_it_runs_on_the_current_stream(streams):
    A = libspla.matrix(S, "cuda").prepare(product="sampled")
    left, late, right = streams.put(0 * LEFT), streams.put(LEFT), streams.put(RIGHT)
    streams.synchronize()
    with streams.on(streams.new_stream()):
        streams.delay()
        streams.assign(left, late)
        result = libspla.sddmm(A, left, right)
    streams.synchronize()
    assert_close(streams.result(result), sampled(S, LEFT, RIGHT))


def test_bad_input(device):
    A = libspla.matrix(S, device)
    for left, right in [(LEFT, RIGHT.T), (LEFT[1:], RIGHT), (LEFT, RIGHT[1:]), (LEFT[:, 0], RIGHT)]:
        with pytest.raises(ValueError, match=rf"\({ROWS}, k\) and \(k, {COLUMNS}\)"):
            libspla.sddmm(A, left, right)
    with pytest.raises(ValueError, match="broadcast"):
        libspla.sddmm(A, dense((2, ROWS, 1)), dense((3, 1, COLUMNS)))
    with pytest.raises(TypeError, match="Matrix"):
        libspla.sddmm(S, LEFT, RIGHT)
    for options in [{"beta": 1.0}, {"out": dense(S.nnz + 1)}, {"out": dense(S.nnz, "float64")}]:
        with pytest.raises(BAD_INPUT, match="out"):
            libspla.sddmm(A, LEFT, RIGHT, **options)
    out = dense(S.nnz)
    with pytest.raises(ValueError, match="right and out overlap"):
        libspla.sddmm(A, LEFT, out[: RIGHT.size].reshape(RIGHT.shape), out=out)
