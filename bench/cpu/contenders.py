"""The matrices and compiled products of libcpu_contenders.so, and SciPy's product beside them."""

from __future__ import annotations

import ctypes
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from ctypes import c_char_p, c_int32, c_int64, c_void_p
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import scipy.sparse


class Problem(ctypes.Structure):
    """As in contenders.hpp."""

    _fields_ = [
        *((name, c_int64) for name in ("rows", "columns", "entries", "width")),
        *((name, c_void_p) for name in ("offsets", "indices", "values", "x", "y")),
        *((name, c_int32) for name in ("is_f64", "threads")),
    ]


class Product:
    """`multiply(calls)` repeats it, and returns the result."""

    def __init__(self, multiply: Callable[[int], Any], description: str) -> None:
        self.multiply = multiply
        self.description = description


class Contenders:
    def __init__(self, build: Path) -> None:
        # Where pip's `mkl` puts it.
        for found in Path(sys.prefix, "lib").glob("libmkl_rt.so*"):
            os.environ.setdefault("MKL_RT", str(found))
        # Its workers would otherwise spin for 200 ms, into the next contender's turn.
        os.environ.setdefault("KMP_BLOCKTIME", "2")
        self.has_mkl = "MKL_RT" in os.environ
        self._library = ctypes.CDLL(str(build.resolve() / "libcpu_contenders.so"))
        signatures: dict[str, list[Any]] = {
            "error": [c_char_p],
            "generator_name": [c_char_p, c_int64],
            "generate": [c_void_p, c_int64, c_int64],
            "read": [c_void_p, c_char_p, c_int64],
            "view": [None, c_void_p, ctypes.POINTER(Problem)],
            "free": [None, c_void_p],
            "prepare": [c_void_p, c_char_p, ctypes.POINTER(Problem)],
            "describe": [c_char_p, c_void_p],
            "multiply": [c_void_p, c_void_p, c_int64],
            "release": [None, c_void_p],
        }
        for name, (result, *arguments) in signatures.items():
            function = getattr(self._library, f"bench_{name}")
            function.restype, function.argtypes = result, arguments

    def generator_names(self) -> Iterator[str]:
        for index in count():
            if (name := self._library.bench_generator_name(index)) is None:
                return
            yield name.decode()

    def generate(self, name: str, entries: int) -> Any:
        index = list(self.generator_names()).index(name)
        return self._take_matrix(self._library.bench_generate(index, entries))

    def read(self, path: Path, tiled_entries: int = 0) -> Any:
        return self._take_matrix(self._library.bench_read(bytes(path), tiled_entries))

    def prepare(self, method: str, matrix: Any, x: Any, y: Any, threads: int) -> Product:
        """All but SciPy, which makes a new array each time, write into y."""
        if method == "scipy":
            operand = x[:, 0] if x.shape[1] == 1 else x

            def multiply_in_scipy(calls: int) -> Any:
                for _ in range(calls - 1):
                    matrix @ operand
                return (matrix @ operand).reshape(y.shape)

            return Product(multiply_in_scipy, f"SciPy {scipy.__version__}")

        arrays = (matrix.indptr, matrix.indices, matrix.data, x, y)
        sizes = (*matrix.shape, matrix.nnz, x.shape[1])
        addresses = (array.ctypes.data for array in arrays)
        problem = Problem(*sizes, *addresses, matrix.dtype == np.float64, threads)
        handle = self._checked(self._library.bench_prepare(method.encode(), problem))

        def multiply(calls: int) -> Any:
            self._checked(self._library.bench_multiply(handle, calls))
            return y

        product = Product(multiply, self._library.bench_describe(handle).decode())
        weakref.finalize(product, self._library.bench_release, handle)
        return product

    def _checked(self, handle: int | None) -> int:
        if handle is None:
            raise RuntimeError(self._library.bench_error().decode())
        return handle

    def _take_matrix(self, handle: int | None) -> Any:
        view = Problem()
        self._library.bench_view(self._checked(handle), view)

        def copy(address: int, kind: Any, length: int) -> Any:
            return np.array(np.ctypeslib.as_array((kind * length).from_address(address)))

        arrays = (
            copy(view.values, ctypes.c_double, view.entries),
            copy(view.indices, c_int32, view.entries),
            copy(view.offsets, c_int32, view.rows + 1),
        )
        self._library.bench_free(handle)
        return scipy.sparse.csr_matrix(arrays, shape=(view.rows, view.columns))
