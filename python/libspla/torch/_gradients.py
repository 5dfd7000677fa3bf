"""Each operator's gradients are products of the two operators, so they have gradients too."""

from typing import Any

import torch
from torch import Tensor

from . import _ops


def _conjugate(tensor: Tensor) -> Tensor:
    return tensor.conj_physical() if tensor.is_complex() else tensor


def _adjoint(tensor: Tensor) -> Tensor:
    return _conjugate(tensor).mT


def with_shared_batches_inside(left: Tensor, right: Tensor, batch: torch.Size) -> list[Tensor]:
    """Factors whose product is that of `left` and `right`, summed to the batch shape given.

    Summing afterwards would take memory for the entries of every batch.
    """
    right = right.mT
    whole = torch.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    padded = (1,) * (len(whole) - len(batch)) + tuple(batch)
    summed = [axis for axis, length in enumerate(padded) if length == 1 and whole[axis] != 1]
    if summed:
        inside = list(range(-len(summed) - 1, -1))
        left, right = (
            factor.expand(*whole, -1, -1).movedim(summed, inside).flatten(inside[0])
            for factor in (left, right)
        )
    return [left, right.mT]


def _save_for_matmul(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    handle, x, values, _, *ctx.flags = inputs
    ctx.x_shape = x.shape
    needs_x = values is not None and values.requires_grad
    ctx.save_for_backward(handle, x if needs_x else None, values)


def _matmul_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    handle, x, values = ctx.saved_tensors
    transposed, conjugated, from_left = ctx.flags
    for_x = for_values = None
    if ctx.needs_input_grad[1]:
        length = ctx.x_shape[-1 if from_left else -2]
        for_x = _ops.matmul(
            handle, gradient, values, length, not transposed, not conjugated, from_left
        ).sum_to_size(ctx.x_shape)
    if x is not None:
        left, right = (_adjoint(x), gradient) if from_left else (gradient, _adjoint(x))
        factors = with_shared_batches_inside(left, right, values.shape[:-1])
        sampled = _ops.sddmm(handle, *factors, values.shape[-1], transposed).reshape(values.shape)
        for_values = _conjugate(sampled) if conjugated else sampled
    return None, for_x, for_values, None, None, None, None


def _save_for_sddmm(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    handle, left, right, _, ctx.transposed = inputs
    ctx.save_for_backward(handle, left, right)


def _sddmm_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    handle, left, right = ctx.saved_tensors

    def for_factor(factor: Tensor, other: Tensor, from_left: bool) -> Tensor:
        length = factor.shape[-1 if from_left else -2]
        product = _ops.matmul(
            handle, _adjoint(other), gradient, length, ctx.transposed, False, from_left
        )
        return product.sum_to_size(factor.shape)

    for_left = for_factor(left, right, from_left=False) if ctx.needs_input_grad[1] else None
    for_right = for_factor(right, left, from_left=True) if ctx.needs_input_grad[2] else None
    return None, for_left, for_right, None, None


def register() -> None:
    _ops.matmul.register_autograd(_matmul_backward, setup_context=_save_for_matmul)
    _ops.sddmm.register_autograd(_sddmm_backward, setup_context=_save_for_sddmm)
