"""The custom operators. Their dense arguments share one dtype, which is the result's too.

`length` is the size of the result's sparse axis, since a fake handle cannot be looked up.
"""

from typing import Optional

import torch
from torch import Tensor

from .. import _types
from .._matrix import Matrix
from .._plans import Key
from .._sampled import sddmm as eager_sddmm
from ._handles import store_of

# A graph that torch.compile captured by itself would replay one matrix for every handle, and could
# outlive it. This tag makes it leave the operators between its graphs.
OPTIONS = {"tags": (torch.Tag.cudagraph_unsafe,)} if hasattr(torch.Tag, "cudagraph_unsafe") else {}


def _require_plan_if_capturing(matrix: Matrix, key: Key, operand: Tensor) -> None:
    is_capturing = operand.is_cuda and torch.cuda.is_current_stream_capturing()
    if is_capturing and not matrix._store.plans_like(key.in_type(_types.name_of(operand.dtype))):
        raise ValueError(
            "this product is not planned yet, and a CUDA graph is being captured; run the forward "
            "and backward passes once before the capture, or call the Operator's prepare()"
        )


def _as_promised(result: Tensor, dtype: torch.dtype, length: int, axis: int) -> Tensor:
    """Compiled code trusts the fake result, so a wrong promise must not get out."""
    if result.dtype != dtype or result.shape[axis] != length:
        raise ValueError(
            f"the result is {result.dtype} with a length of {result.shape[axis]}, not {dtype} with "
            f"{length}; call this operator through libspla.torch.Operator"
        )
    return result


def _matmul(
    handle: Tensor,
    x: Tensor,
    values: Optional[Tensor],  # noqa: UP045 (older torch reads no other spelling)
    length: int,
    transposed: bool,
    conjugated: bool,
    from_left: bool,
) -> Tensor:
    """op(A) @ x, or x @ op(A), for an x of two axes or more."""
    matrix = Matrix(store_of(handle), transposed, conjugated)
    key = (matrix.T if from_left else matrix)._key_for(external=values is not None)
    _require_plan_if_capturing(matrix, key, x)
    product = matrix.rmatmul if from_left else matrix.matmul
    result = product(x.detach(), values=None if values is None else values.detach())
    return _as_promised(result, x.dtype, length, -1 if from_left else -2)


def _fake_matmul(
    handle: Tensor,
    x: Tensor,
    values: Optional[Tensor],  # noqa: UP045
    length: int,
    transposed: bool,
    conjugated: bool,
    from_left: bool,
) -> Tensor:
    batch = torch.broadcast_shapes(x.shape[:-2], () if values is None else values.shape[:-1])
    core = (x.shape[-2], length) if from_left else (length, x.shape[-1])
    return x.new_empty((*batch, *core))


def _sddmm(handle: Tensor, left: Tensor, right: Tensor, length: int, transposed: bool) -> Tensor:
    """left @ right at the stored positions of A, or of its transpose."""
    matrix = Matrix(store_of(handle), transposed)
    _require_plan_if_capturing(matrix, Key(matrix._store.type, role="sampled"), left)
    return _as_promised(eager_sddmm(matrix, left.detach(), right.detach()), left.dtype, length, -1)


def _fake_sddmm(
    handle: Tensor, left: Tensor, right: Tensor, length: int, transposed: bool
) -> Tensor:
    return left.new_empty((*torch.broadcast_shapes(left.shape[:-2], right.shape[:-2]), length))


matmul = torch.library.custom_op("libspla::matmul", _matmul, mutates_args=(), **OPTIONS)
matmul.register_fake(_fake_matmul)
sddmm = torch.library.custom_op("libspla::sddmm", _sddmm, mutates_args=(), **OPTIONS)
sddmm.register_fake(_fake_sddmm)
