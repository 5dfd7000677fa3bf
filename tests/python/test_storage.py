"""Pickles, copies and Matrix Market files."""

import base64
import copy
import io
import pickle

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_array_equal
from support import TYPES, assert_acts_as, device_name, sparse, untidy

import libspla


@pytest.mark.parametrize("duplicate", [lambda A: pickle.loads(pickle.dumps(A)), copy.deepcopy])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_duplicate_is_equal_and_independent(device, layout, duplicate):
    S, _ = untidy(layout, "complex64")
    A = libspla.matrix(S, device, "coo").prepare()
    B, H = duplicate(A), duplicate(A.H)
    A.update_values(2 * S.data)
    assert (B.device, B.dtype, B.format, B.nnz) == (A.device, A.dtype, "coo", A.nnz)
    assert_array_equal(B.to_scipy().data, S.data)
    assert_acts_as(B, S)
    assert_acts_as(H, S.conj().T)
    B.update_values(4 * S.data)
    assert_acts_as(A, 2 * S)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_pickle_keeps_half_types(device, dtype):
    A = libspla.matrix(sparse(), device, dtype=dtype)
    B = pickle.loads(pickle.dumps(A))
    assert B.dtype == A.dtype
    assert_array_equal(B.to_scipy().data, A.to_scipy().data)


def test_pickle_holds_plain_arrays_and_no_plan(kind):
    class Plain(pickle.Unpickler):
        def find_class(self, module, name):
            assert module.split(".")[0] in ("numpy", "libspla", "copyreg")
            return super().find_class(module, name)

    S, arrays = untidy("csr")
    A = libspla.csr(*map(kind.put, arrays), S.shape, device=kind.device, copy=False)
    fresh = pickle.dumps(A)
    assert_acts_as(A, S)
    assert pickle.dumps(A) == fresh
    assert_acts_as(Plain(io.BytesIO(fresh)).load(), S)


def test_pickle_has_a_version():
    state = libspla.matrix(sparse()).__getstate__()
    assert state["version"] == 1
    with pytest.raises(ValueError, match="version"):
        object.__new__(libspla.Matrix).__setstate__({**state, "version": 1000})


# Made with NumPy 1.21. Never make it again: users have files like it.
VERSION_1 = """
gASVngMAAAAAAABdlCiMB2xpYnNwbGGUjAZNYXRyaXiUk5QpgZR9lCiMB3ZlcnNpb26USwGMBmxheW91dJSMA2NzY5SMBXNo
YXBllEsCSwOGlIwFbWFqb3KUjBVudW1weS5jb3JlLm11bHRpYXJyYXmUjAxfcmVjb25zdHJ1Y3SUk5SMBW51bXB5lIwHbmRh
cnJheZSTlEsAhZRDAWKUh5RSlChLAUsEhZRoD4wFZHR5cGWUk5SMAmk4lImIh5RSlChLA4wBPJROTk5K/////0r/////SwB0
lGKJQyAAAAAAAAAAAAIAAAAAAAAAAwAAAAAAAAAEAAAAAAAAAJR0lGKMBW1pbm9ylGgOaBFLAIWUaBOHlFKUKEsBSwSFlGgb
iUMgAQAAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAACUdJRijAZ2YWx1ZXOUaA5oEUsAhZRoE4eUUpQoSwFLBIWUaBiM
AmM4lImIh5RSlChLA2gcTk5OSv////9K/////0sAdJRiiUMgAACAPwAAAEAAAEBAAAAAAAAAAAAAAIBAAACgwAAAAACUdJRi
jAR0eXBllIwJY29tcGxleDY0lIwGZGV2aWNllIwDY3B1lIwGZm9ybWF0lIwDY29vlIwJdXBkYXRhYmxllIiMCnRyYW5zcG9z
ZWSUiIwKY29uanVnYXRlZJSIdWJoAymBlH2UKGgGSwFoB2g3aAlLAksDhpRoC2gOaBFLAIWUaBOHlFKUKEsBSwOFlGgbiUMY
AAAAAAAAAAABAAAAAAAAAAAAAAAAAAAAlHSUYmggaA5oEUsAhZRoE4eUUpQoSwFLA4WUaBuJQxgCAAAAAAAAAAAAAAAAAAAA
AgAAAAAAAACUdJRiaCdoDmgRSwCFlGgTh5RSlChLAUsDhZRoGIwCdTKUiYiHlFKUKEsDaBxOTk5K/////0r/////SwB0lGKJ
QwbAPwDAgD6UdJRiaDKMCGJmbG9hdDE2lGg0aDVoNowEYXV0b5RoOIloOYloOol1YmgDKYGUfZQoaAZLAWgHjANjc3KUaAlL
AksDhpRoC2gOaBFLAIWUaBOHlFKUKEsBSwOFlGgbiUMYAAAAAAAAAAABAAAAAAAAAAIAAAAAAAAAlHSUYmggaA5oEUsAhZRo
E4eUUpQoSwFLAoWUaBuJQxACAAAAAAAAAAAAAAAAAAAAlHSUYmgnTmgyjAdmbG9hdDY0lGg0aDVoNmhVaDiJaDmJaDqJdWJl
Lg==
"""


def test_pickle_of_version_one_opens():
    adjoint, half, pattern = pickle.loads(base64.b64decode(VERSION_1))
    assert (adjoint.dtype, adjoint.format, adjoint.device) == (np.complex64, "coo", "cpu")
    assert_acts_as(adjoint, np.array([[3, 1 - 2j], [0, -4j], [-5, 0]]))
    assert (str(half.dtype), half.nnz) == ("bfloat16", 3)
    assert_array_equal(half.to_scipy().data, [1.5, -2, 0.25])
    assert_array_equal(half @ np.eye(3, dtype=np.float32), [[0, 0, 1.75], [-2, 0, 0]])
    assert pattern.dtype == np.float64
    assert_acts_as(pattern, np.array([[0, 0, 1], [1, 0, 0]]))


def test_errors_can_cross_processes():
    with pytest.raises(libspla.Error) as refusal:
        libspla.matrix(sparse(), "cuda:99")
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.status, str(error)) == (refusal.value.status, str(refusal.value))


@pytest.mark.parametrize("name", ["A.mtx", "A.mtx.gz"])
@pytest.mark.parametrize("dtype", TYPES)
def test_write_then_read(device, tmp_path, dtype, name):
    S, path = sparse(dtype), tmp_path / name
    A = libspla.matrix(S, device)
    for view, expected in ((A, S), (A.H, S.conj().T)):
        view.write(path)
        assert_array_equal(scipy.io.mmread(path).toarray().astype(dtype), expected.toarray())
        B = libspla.read(str(path), device=device, dtype=dtype, format="coo")
        assert (B.device, B.dtype, B.format) == (device_name(device), dtype, "coo")
        assert_array_equal(B.to_scipy().toarray(), expected.toarray())
        assert_acts_as(B, expected)


@pytest.mark.parametrize(
    ("banner", "entries"),
    [
        ("real symmetric", "1 1 4.5\n3 1 -1"),
        ("real skew-symmetric", "2 1 4.5\n3 1 -1"),
        ("complex hermitian", "1 1 4.5 0\n3 1 -1 2"),
        ("pattern general", "1 2\n3 1"),
        ("integer general", "3 1 7\n1 2 -2"),
    ],
)
def test_read_as_scipy_does(device, tmp_path, banner, entries):
    path = tmp_path / "A.mtx"
    path.write_text(f"%%MatrixMarket matrix coordinate {banner}\n3 3 2\n{entries}\n")
    S, A = scipy.io.mmread(path), libspla.read(path, device=device, updatable=True)
    assert A.dtype == np.result_type(S.dtype, np.float64)
    assert_acts_as(A, S)
    A.update_values(2 * A.to_scipy().data)
    assert_acts_as(A, 2 * S)
    A.write(path)
    assert_array_equal(scipy.io.mmread(path).toarray(), 2 * S.toarray())


def test_bad_files(tmp_path):
    path = tmp_path / "A.mtx"
    for action in (lambda: libspla.read(path), lambda: libspla.matrix(sparse()).write(path / "B")):
        with pytest.raises(libspla.Error, match=r"A\.mtx") as refusal:
            action()
        assert refusal.value.status == "SPLA_ERROR_FILE"
        again = pickle.loads(pickle.dumps(refusal.value))
        assert isinstance(again, OSError)
        assert (again.status, str(again)) == ("SPLA_ERROR_FILE", str(refusal.value))
    path.write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1.0\n")
    with pytest.raises(ValueError, match="line 3"):
        libspla.read(path)
