"""The custom operators on a block pattern. Sizes are arguments, as a fake handle tells none.

A dense operand is (..., features, n), or with `features_last` (..., n, features). Blocks are
(..., blocks, rows, columns). Leading axes broadcast, and every result is contiguous.
"""

from collections.abc import Callable
from typing import Any, Optional

import torch
from torch import Tensor

from .. import _launches
from .._block_pattern import BlockPattern
from .._kinds.torch import KIND, current_stream
from .._launches import Launch
from .._view import View
from ._handles import store_of
from ._ops import OPTIONS

MaybeTensor = Optional[Tensor]  # noqa: UP045 (older torch reads no other spelling)


def _run(
    handle: Tensor,
    tensors: tuple[Tensor, MaybeTensor, MaybeTensor],
    options: tuple[Any, ...],
    empty: Callable[..., Tensor],
    prepare: Callable[..., Launch],
) -> Tensor:
    """`empty` is the fake operator, and `prepare` makes the launch from views of the tensors."""
    pattern, first = store_of(handle), tensors[0]
    forms = [t if t is None else (t.shape, t.stride(), t.dtype, t.device) for t in tensors]
    signature = (prepare, *options, *forms)
    launch = pattern.recall(signature)
    if launch is None:
        if any(tensor is not None and tensor.device != first.device for tensor in tensors):
            raise ValueError("the operands are on several devices; move them to one")
        out = empty(handle, *tensors, *options)
        views = [t if t is None else KIND.view(t, "an operand") for t in (*tensors, out)]
        launch = prepare(pattern, *views, *options)
        launch.result_shape = out.shape
        pattern.remember(signature, launch)
    else:
        out = first.new_empty(launch.result_shape)
    addresses = [0 if tensor is None else tensor.data_ptr() for tensor in (*tensors, out)]
    launch.run(addresses, current_stream(out.get_device()) if out.is_cuda else 0)
    return out


def _in_lines(dense: Tensor) -> Tensor:
    """Tensor cores need one axis to be packed, which the gradient of a sum does not have."""
    return dense if 1 in dense.stride()[-2:] else dense.contiguous()


def _matmul(
    handle: Tensor,
    x: Tensor,
    values: Tensor,
    gate: MaybeTensor,
    length: int,
    transposed: bool,
    features_last: bool,
) -> Tensor:
    """A, or its transpose, times x. The result has `length` features."""
    tensors = _in_lines(x), values.contiguous(), gate
    options = length, transposed, features_last
    return _run(handle, tensors, options, _fake_matmul, _prepare_matmul)


def _fake_matmul(
    handle: Tensor,
    x: Tensor,
    values: Tensor,
    gate: MaybeTensor,
    length: int,
    transposed: bool,
    features_last: bool,
) -> Tensor:
    core = (x.shape[-2], length) if features_last else (length, x.shape[-1])
    return x.new_empty((*torch.broadcast_shapes(x.shape[:-2], values.shape[:-3]), *core))


def _prepare_matmul(
    pattern: BlockPattern,
    x: View,
    values: View,
    gate: View | None,
    out: View,
    length: int,
    transposed: bool,
    features_last: bool,
) -> Launch:
    if features_last:
        x, out = x.transposed(), out.transposed()
    return _launches.multiply(pattern, x, values, gate, out, transposed)


def _sample(
    handle: Tensor,
    left: Tensor,
    right: Tensor,
    gate: MaybeTensor,
    shape: list[int],
    features_last: bool,
) -> Tensor:
    """Sums of products over n, for the features of `left` as rows and of `right` as columns."""
    tensors = _in_lines(left), _in_lines(right), gate
    return _run(handle, tensors, (tuple(shape), features_last), _fake_sample, _prepare_sample)


def _fake_sample(
    handle: Tensor,
    left: Tensor,
    right: Tensor,
    gate: MaybeTensor,
    shape: list[int],
    features_last: bool,
) -> Tensor:
    return left.new_empty((*torch.broadcast_shapes(left.shape[:-2], right.shape[:-2]), *shape))


def _prepare_sample(
    pattern: BlockPattern,
    left: View,
    right: View,
    gate: View | None,
    out: View,
    shape: tuple[int, ...],
    features_last: bool,
) -> Launch:
    if features_last:
        left, right = left.transposed(), right.transposed()
    return _launches.sample(pattern, left, right, gate, out)


def _softmax(handle: Tensor, x: Tensor, mask: MaybeTensor, scale: float, causal: bool) -> Tensor:
    """`mask` is (..., bytes), with a bit for each entry."""
    tensors = x.contiguous(), None, None if mask is None else mask.contiguous()
    return _run(handle, tensors, (scale, causal), _fake_softmax, _prepare_softmax)


def _softmax_gradient(
    handle: Tensor, result: Tensor, gradient: Tensor, scale: float, causal: bool
) -> Tensor:
    tensors = result.contiguous(), gradient.contiguous(), None
    return _run(handle, tensors, (scale, causal), _fake_softmax, _prepare_softmax)


def _fake_softmax(handle: Tensor, x: Tensor, *others: Any) -> Tensor:
    return x.new_empty(x.shape)


def _prepare_softmax(
    pattern: BlockPattern,
    x: View,
    gradient: View | None,
    mask: View | None,
    out: View,
    scale: float,
    causal: bool,
) -> Launch:
    # The library gets only the mask's address.
    if mask and 8 * mask.shape[-1] < x.flattened(3).shape[-1]:
        raise ValueError(f"mask has the shape {mask.shape}, which is too few bits for {x.shape}")
    return _launches.softmax(pattern, x, gradient, mask, out, scale, causal)


def _define(function: Callable[..., Tensor], fake: Callable[..., Tensor]) -> Any:
    name = f"libspla::block{function.__name__}"
    operator = torch.library.custom_op(name, function, mutates_args=(), **OPTIONS)
    operator.register_fake(fake)
    return operator


matmul = _define(_matmul, _fake_matmul)
sample = _define(_sample, _fake_sample)
softmax = _define(_softmax, _fake_softmax)
softmax_gradient = _define(_softmax_gradient, _fake_softmax)
