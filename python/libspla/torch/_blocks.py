"""A block pattern as torch code holds it: traceable, and copied or pickled without its plans."""

from typing import Any

import torch
from torch import Tensor

from .._block_pattern import BlockPattern
from . import _block_gradients, _block_ops
from ._handles import handle_of, store_of
from ._operands import real_type

_block_gradients.register()


class Blocks:
    def __init__(self, pattern: BlockPattern) -> None:
        self.handle = handle_of(pattern)
        self.shape, self.values_shape = pattern.shape, pattern.values_shape

    @property
    def pattern(self) -> BlockPattern:
        pattern: BlockPattern = store_of(self.handle)
        return pattern

    def __reduce__(self) -> tuple[Any, ...]:
        return Blocks, (self.pattern,)

    def matmul(
        self,
        x: Tensor,
        values: Tensor,
        gate: Tensor | None = None,
        transposed: bool = False,
        features_last: bool = False,
    ) -> Tensor:
        dtype = real_type(x, values)
        if gate is not None:
            gate = gate.to(torch.promote_types(dtype, torch.float32))
        length = self.shape[1 if transposed else 0]
        return _block_ops.matmul(
            self.handle, x.to(dtype), values.to(dtype), gate, length, transposed, features_last
        )

    def sample(self, left: Tensor, right: Tensor) -> Tensor:
        dtype = real_type(left, right)
        left, right = left.to(dtype), right.to(dtype)
        return _block_ops.sample(self.handle, left, right, None, self.values_shape, False)

    def softmax(self, x: Tensor, mask: Tensor | None, scale: float, causal: bool) -> Tensor:
        return _block_ops.softmax(self.handle, x.to(real_type(x, x)), mask, scale, causal)
