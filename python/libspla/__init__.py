"""Sparse matrix products on the CPU and on NVIDIA GPUs, for NumPy, CuPy, PyTorch and JAX arrays.

A = libspla.matrix(S, device="auto")
y = A @ x
x, info = libspla.cg(A, y)
"""

import importlib
from types import ModuleType

from . import batched
from ._cg import cg
from ._cg_info import CGInfo
from ._constructors import bsr, coo, csc, csr, matrix, read
from ._layer import LayerProducts
from ._library import Error, FileError, include_dir, library_path
from ._library import version as __version__
from ._matrix import Matrix
from ._memory import DeviceArray
from ._normal import NormalOperator
from ._sampled import sddmm

__all__ = [
    "CGInfo",
    "DeviceArray",
    "Error",
    "FileError",
    "LayerProducts",
    "Matrix",
    "NormalOperator",
    "__version__",
    "batched",
    "bsr",
    "cg",
    "coo",
    "csc",
    "csr",
    "include_dir",
    "library_path",
    "matrix",
    "read",
    "sddmm",
]


def __getattr__(name: str) -> ModuleType:
    # Importing CVXPY takes a second, and most users do not have it.
    if name == "cvxpy":
        return importlib.import_module(".cvxpy", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
