"""cuSPARSE's block-sparse products, through ctypes."""

import ctypes
import functools
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_double, c_float, c_int64, c_size_t, c_void_p
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .operands import Bsr, arranged, current_stream, poisoned
from .timing import Work

_PLAIN, _TRANSPOSE = 0, 1
_DIRECTION_ROW, _DIRECTION_COLUMN = 0, 1
_ORDER_COLUMN, _ORDER_ROW = 1, 2
_INDEX_32, _BASE_ZERO = 2, 0
_SPMV_DEFAULT, _SPMM_BLOCKED_ELL, _SPMM_BSR = 0, 13, 14
_TYPES = {torch.float32: 0, torch.float64: 1, torch.float16: 2, torch.bfloat16: 14}


class BlockedEll(NamedTuple):
    columns: Tensor  # (block rows, blocks in each)
    values: Tensor  # (rows, columns in each), by row


class Orders(NamedTuple):
    """What lies by column."""

    blocks: bool = False
    x: bool = False
    out: bool = False

    def __str__(self) -> str:
        by_column = [name for name, flag in self._asdict().items() if flag]
        return f"{'+'.join(by_column)} by column" if by_column else "by row"


@functools.cache
def _library() -> ctypes.CDLL:
    name = "libcusparse.so.12"
    try:
        library = ctypes.CDLL(name)  # PyTorch's copy, if it has loaded one
    except OSError:
        library = ctypes.CDLL(f"{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/lib64/{name}")
    library.cusparseGetErrorString.restype = ctypes.c_char_p
    return library


def _status(name: str, *arguments: Any) -> int:
    """A Python int passes as a C int, and a tensor as its address."""
    converted = (c_void_p(a.data_ptr()) if isinstance(a, Tensor) else a for a in arguments)
    return int(getattr(_library(), f"cusparse{name}")(*converted))


def _call(name: str, *arguments: Any) -> None:
    if status := _status(name, *arguments):
        raise RuntimeError(f"cusparse{name}: {_library().cusparseGetErrorString(status).decode()}")


def _created(owner: ExitStack, name: str, destroy: str, *arguments: Any) -> c_void_p:
    descriptor = c_void_p()
    _call(f"Create{name}", byref(descriptor), *arguments)
    owner.callback(_status, f"Destroy{destroy}", descriptor)
    return descriptor


@functools.cache
def _handle(stream: int) -> c_void_p:
    handle = c_void_p()
    _call("Create", byref(handle))
    _call("SetStream", handle, c_void_p(stream))
    return handle


def _version(handle: c_void_p) -> str:
    number = ctypes.c_int()
    _call("GetVersion", handle, byref(number))
    return f"version {number.value}"


def _one_and_zero(dtype: Any) -> tuple[Any, Any]:
    scalar = c_double if dtype == torch.float64 else c_float
    return ctypes.pointer(scalar(1)), ctypes.pointer(scalar(0))


def _values(A: Bsr, orders: Orders) -> Tensor:
    return A.values.mT.contiguous() if orders.blocks else A.values


def _dense(owner: ExitStack, dense: Tensor, by_column: bool) -> c_void_p:
    rows, columns = map(c_int64, dense.shape)
    kind = _TYPES[dense.dtype]
    if columns.value == 1:
        return _created(owner, "DnVec", "DnVec", rows, dense, kind)
    pitch, order = (rows, _ORDER_COLUMN) if by_column else (columns, _ORDER_ROW)
    return _created(owner, "DnMat", "DnMat", rows, columns, pitch, dense, kind, order)


@contextmanager
def _generic(matrix: c_void_p, x: Tensor, orders: Orders, algorithm: int) -> Iterator[Work]:
    """SpMV for one column, and otherwise SpMM with `algorithm`."""
    handle = _handle(current_stream(x))
    x, out = arranged(x, orders.x), poisoned(x, orders.out)
    one, zero = _one_and_zero(x.dtype)
    sums = _TYPES[torch.float64 if x.dtype == torch.float64 else torch.float32]
    name, operations = "SpMM", [_PLAIN, _PLAIN]
    if x.shape[1] == 1:
        name, operations, algorithm = "SpMV", [_PLAIN], _SPMV_DEFAULT
    with ExitStack() as owner:
        operand, result = _dense(owner, x, orders.x), _dense(owner, out, orders.out)
        arguments = [handle, *operations, one, matrix, operand, zero, result, sums, algorithm]
        size = c_size_t()
        _call(f"{name}_bufferSize", *arguments, byref(size))
        buffer = x.new_empty(max(size.value, 16), dtype=torch.uint8)
        _status(f"{name}_preprocess", *arguments, buffer)  # Some formats have none.

        def call() -> list[Tensor]:
            _call(name, *arguments, buffer)
            return [out]

        yield Work(call, _version(handle))


@contextmanager
def blocked_ell(A: BlockedEll, x: Tensor, orders: Orders) -> Iterator[Work]:
    rows, width = A.values.shape
    sizes = map(c_int64, (rows, len(x), rows // len(A.columns), width))
    types = _INDEX_32, _BASE_ZERO, _TYPES[x.dtype]
    with ExitStack() as owner:
        matrix = _created(owner, "BlockedEll", "SpMat", *sizes, A.columns, A.values, *types)
        yield owner.enter_context(_generic(matrix, x, orders, _SPMM_BLOCKED_ELL))


@contextmanager
def bsr(A: Bsr, x: Tensor, orders: Orders) -> Iterator[Work]:
    sizes = map(c_int64, (A.block_rows, A.block_rows, len(A.columns), A.side, A.side))
    arrays = A.offsets, A.columns, _values(A, orders)
    types = _INDEX_32, _INDEX_32, _BASE_ZERO, _TYPES[x.dtype]
    order = _ORDER_COLUMN if orders.blocks else _ORDER_ROW
    with ExitStack() as owner:
        matrix = _created(owner, "Bsr", "SpMat", *sizes, *arrays, *types, order)
        yield owner.enter_context(_generic(matrix, x, orders, _SPMM_BSR))


@contextmanager
def legacy_bsr(A: Bsr, x: Tensor, orders: Orders) -> Iterator[Work]:
    """bsrmv for one column, and otherwise bsrmm, whose result always lies by column."""
    handle = _handle(current_stream(x))
    x, out = arranged(x, orders.x), poisoned(x, True)
    one, zero = _one_and_zero(x.dtype)
    direction = _DIRECTION_COLUMN if orders.blocks else _DIRECTION_ROW
    rows, blocks, width = A.block_rows, len(A.columns), int(x.shape[1])
    with ExitStack() as owner:
        general = _created(owner, "MatDescr", "MatDescr")
        operands = [one, general, _values(A, orders), A.offsets, A.columns, A.side, x]
        if width == 1:
            name, arguments = "bsrmv", [rows, rows, blocks, *operands, zero, out]
        else:
            operation, pitch = (_PLAIN, A.size) if orders.x else (_TRANSPOSE, width)
            sizes = [rows, width, rows, blocks]
            name, arguments = "bsrmm", [operation, *sizes, *operands, pitch, zero, out, A.size]
        name = ("D" if x.dtype == torch.float64 else "S") + name

        def call() -> list[Tensor]:
            _call(name, handle, direction, _PLAIN, *arguments)
            return [out]

        yield Work(call, _version(handle))
