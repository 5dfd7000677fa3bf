"""libspla's products through its C interface."""

import functools
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import pointer
from typing import Any

import torch
from torch import Tensor

from libspla import _abi
from libspla._library import check, created, lib, sized

from .operands import Bsr, current_stream, poisoned
from .timing import Work

_TYPES = {
    torch.bfloat16: _abi.SPLA_TYPE_BF16,
    torch.float16: _abi.SPLA_TYPE_F16,
    torch.float32: _abi.SPLA_TYPE_F32,
    torch.float64: _abi.SPLA_TYPE_F64,
}


@functools.cache
def _context(on_gpu: bool) -> int:
    device = _abi.SPLA_DEVICE_CUDA if on_gpu else _abi.SPLA_DEVICE_CPU
    return created(lib.spla_context_create, sized(_abi.spla_context_options, device=device))


def _view(matrix: Tensor) -> Any:
    view = sized(_abi.spla_dense, data=matrix.data_ptr())
    view.rows, view.columns = matrix.shape
    view.row_stride, view.column_stride = matrix.stride()
    return pointer(view)


@contextmanager
def _planned(A: Bsr, **options: int) -> Iterator[tuple[int, str]]:
    """A plan, and a note on it."""
    arrays = sized(
        _abi.spla_sparse,
        flags=_abi.SPLA_SPARSE_BORROW,
        rows=A.size,
        columns=A.size,
        entries=len(A.columns),
        offsets=A.offsets.data_ptr(),
        column_indices=A.columns.data_ptr(),
        values=A.values.data_ptr(),
        type=_TYPES[A.values.dtype],
        block_rows=A.side,
        block_columns=A.side,
    )
    context, stream = _context(A.values.is_cuda), current_stream(A.values)
    with ExitStack() as handles:
        matrix = created(lib.spla_matrix_from_bsr, context, arrays, stream)
        handles.callback(lib.spla_matrix_destroy, matrix)
        start = time.perf_counter()
        plan = created(
            lib.spla_plan_create, matrix, sized(_abi.spla_plan_options, **options), stream
        )
        milliseconds = (time.perf_counter() - start) * 1e3
        handles.callback(lib.spla_plan_destroy, plan)
        info = sized(_abi.spla_plan_info)
        check(lib.spla_plan_get_info(plan, info))
        yield plan, f"plan {milliseconds:.0f} ms, {info.bytes / 1e6:.1f} MB: {info.reason.decode()}"


def _work(function: Any, plan: int, product: Any, out: Tensor, note: str) -> Work:
    stream = current_stream(out)

    def call() -> list[Tensor]:
        check(function(plan, product, stream))
        return [out]

    return Work(call, note)


@contextmanager
def multiply(A: Bsr, x: Tensor, transposed: bool = False, **options: int) -> Iterator[Work]:
    """op(A) x. If x lies by column, which is features last, it is x^T op(A)^T instead."""
    features_last = not x.is_contiguous()
    out = poisoned(x, features_last)
    views = [_view(dense.T if features_last else dense) for dense in (x, out)]
    product = sized(_abi.spla_product, x=views[0], out=views[1])
    if options.get("values") == _abi.SPLA_VALUES_EXTERNAL:
        product.values = _view(A.values.view(-1, 1))
    if features_last:
        options["kind"] = _abi.SPLA_KIND_DENSE_TIMES_SPARSE
    if transposed != features_last:
        options["operation"] = _abi.SPLA_OPERATION_TRANSPOSE
    with _planned(A, dense_columns=x.shape[1], **options) as (plan, note):
        yield _work(lib.spla_multiply, plan, product, out, note)


@contextmanager
def sample(A: Bsr, left: Tensor, right: Tensor, flags: int) -> Iterator[Work]:
    """left @ right at A's blocks."""
    out = poisoned(A.values)
    product = sized(
        _abi.spla_sampled_product, left=_view(left), right=_view(right), out=_view(out.view(-1, 1))
    )
    kind = _abi.SPLA_KIND_SAMPLED
    with _planned(A, kind=kind, flags=flags, dense_columns=left.shape[1]) as (plan, note):
        yield _work(lib.spla_multiply_sampled, plan, product, out, note)
