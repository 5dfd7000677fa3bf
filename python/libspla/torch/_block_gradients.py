"""The gradients of the operators on blocks. Those of the two products have gradients too."""

from typing import Any

from torch import Tensor

from . import _block_ops
from ._gradients import with_shared_batches_inside


def _save_for_matmul(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    handle, x, values, gate, _, ctx.transposed, ctx.features_last = inputs
    ctx.x_shape = x.shape
    needs_x = values.requires_grad or (gate is not None and gate.requires_grad)
    ctx.save_for_backward(handle, x if needs_x else None, values, gate)


def _sample_like(
    values: Tensor,
    handle: Tensor,
    left: Tensor,
    right: Tensor,
    gate: Tensor | None,
    features_last: bool,
) -> Tensor:
    """Summed over the batches that share these values."""
    batch, shape = values.shape[:-3], values.shape[-3:]
    if left.shape[:-2] == right.shape[:-2] == batch:
        return _block_ops.sample(handle, left, right, gate, shape, features_last)
    factors = (left.mT, right) if features_last else (left, right.mT)
    left, right = with_shared_batches_inside(*factors, batch)
    return _block_ops.sample(handle, left, right.mT, gate, shape, False).reshape(values.shape)


def _matmul_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    handle, x, values, gate = ctx.saved_tensors
    for_x = for_values = for_gate = None
    if ctx.needs_input_grad[1]:
        length = ctx.x_shape[-1 if ctx.features_last else -2]
        for_x = _block_ops.matmul(
            handle, gradient, values, gate, length, not ctx.transposed, ctx.features_last
        ).sum_to_size(ctx.x_shape)
    if x is not None:
        left, right = (x, gradient) if ctx.transposed else (gradient, x)
        if gate is None or not gate.requires_grad:
            for_values = _sample_like(values, handle, left, right, gate, ctx.features_last)
        else:
            # Ungated, since a gate of zero still has a gradient.
            whole = _sample_like(values, handle, left, right, None, ctx.features_last)
            whole = whole.to(gate.dtype)
            for_gate = (whole * values).sum((-2, -1)).sum_to_size(gate.shape)
            for_values = (whole * gate[:, None, None]).to(values.dtype)
    return None, for_x, for_values, for_gate, None, None, None


def _save_for_sample(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    handle, left, right, gate, _, ctx.features_last = inputs
    ctx.save_for_backward(handle, left, right, gate)


def _sample_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    """The gate is a constant: one that needs a gradient never reaches this operator."""
    handle, left, right, gate = ctx.saved_tensors

    def for_factor(factor: Tensor, other: Tensor, transposed: bool) -> Tensor:
        length = factor.shape[-1 if ctx.features_last else -2]
        return _block_ops.matmul(
            handle, other, gradient, gate, length, transposed, ctx.features_last
        ).sum_to_size(factor.shape)

    for_left = for_factor(left, right, transposed=False) if ctx.needs_input_grad[1] else None
    for_right = for_factor(right, left, transposed=True) if ctx.needs_input_grad[2] else None
    return None, for_left, for_right, None, None, None


def _save_for_softmax(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    handle, _, _, ctx.scale, ctx.causal = inputs
    ctx.save_for_backward(handle, output)


def _softmax_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    # It needs no mask, since a masked entry's result is zero.
    for_x = _block_ops.softmax_gradient(*ctx.saved_tensors, gradient, ctx.scale, ctx.causal)
    return None, for_x, None, None, None


def register() -> None:
    _block_ops.matmul.register_autograd(_matmul_backward, setup_context=_save_for_matmul)
    _block_ops.sample.register_autograd(_sample_backward, setup_context=_save_for_sample)
    _block_ops.softmax.register_autograd(_softmax_backward, setup_context=_save_for_softmax)
