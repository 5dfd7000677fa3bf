"""Buffers that describe a module's layout, and so may change nothing but their device."""

from collections.abc import Callable

import torch
from torch import Tensor

from .._types import HostArray


def moved_constant(fn: Callable[[Tensor], Tensor], buffer: Tensor, contents: HostArray) -> Tensor:
    """Where `fn` puts the buffer. `to_empty` alone would lose its contents, and `type` its type."""
    moved = fn(buffer)
    return buffer if moved is buffer else torch.tensor(contents, device=moved.device)
