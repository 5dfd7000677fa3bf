"""Checks tensors, and chooses the type in which they meet."""

import torch
from torch import Tensor

from .. import _types

_VALUE_TYPES = tuple(getattr(torch, name) for name in _types.VALUE_TYPES)
_AUTOCAST_TYPES = (torch.float32, torch.float16, torch.bfloat16)


def checked_shape(
    tensor: Tensor, what: str, device: torch.device | None, beside: str = "the matrix"
) -> tuple[int, ...]:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"{what} must be a tensor, not {type(tensor).__name__}")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError(f"{what} must be a dense tensor, neither sparse nor nested")
    if device is not None and tensor.device != device:
        raise ValueError(f"{what} is on the device {tensor.device} but {beside} is on {device}")
    # A custom operator would drop the tangent without a word.
    if torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise TypeError(f"{what} has a forward-mode tangent, but only reverse mode is supported")
    return tuple(tensor.shape)


def common_type(first: Tensor, second: Tensor) -> torch.dtype:
    """Autocast narrows what it would narrow in torch.matmul."""
    dtype, device = torch.promote_types(first.dtype, second.dtype), first.device.type
    if dtype not in _VALUE_TYPES:
        raise TypeError(f"the operands give the type {dtype}; convert one to floating point")
    if dtype in _AUTOCAST_TYPES and device in ("cpu", "cuda") and torch.is_autocast_enabled(device):
        return torch.get_autocast_dtype(device)
    return dtype


def real_type(first: Tensor, second: Tensor) -> torch.dtype:
    dtype = common_type(first, second)
    if dtype.is_complex:
        raise TypeError(f"the operands give the type {dtype}, but block-sparse layers are real")
    return dtype
