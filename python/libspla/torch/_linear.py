"""The block-sparse twin of torch.nn.Linear."""

import math
import operator
from typing import Any

from torch import Tensor, nn

from .._plans import Allowances
from .._shapes import feature_axis_of
from ._operands import checked_shape
from ._weights import BlockWeights


class BlockSparseLinear(BlockWeights):
    """y = W x + bias, for a W that has blocks where `layout` is not zero.

    layout         (output blocks, input blocks), like torch.nn.Linear's weight
    block_size     one side of a square block, or (outputs, inputs)
    feature_axis   the axis of x and y that holds the features; all others are the batch
    shape          (out_features, in_features), if the last blocks are partial
    gate           True adds the parameter `gate`: a factor for each block, at first one
    finite_inputs  True by default: absent blocks may be multiplied as zeros, so an Inf or NaN
                   in x or in a gradient can reach outputs that it is not connected to
    tf32           lets float32 factors be rounded to 11 bits, for tensor cores
    """

    __module__ = "libspla.torch"

    def __init__(
        self,
        layout: Any,
        block_size: int | tuple[int, int],
        *,
        bias: bool = True,
        feature_axis: int = -1,
        shape: tuple[int, int] | None = None,
        gate: bool = False,
        finite_inputs: bool = True,
        tf32: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        allowances = Allowances(bool(finite_inputs), bool(tf32))
        super().__init__(layout, block_size, shape, (), bias, gate, allowances, device, dtype)
        self.out_features, self.in_features = self._shape
        self.feature_axis = operator.index(feature_axis)

    @classmethod
    def from_dense(
        cls, dense: nn.Linear, block_size: int | tuple[int, int], layout: Any = None, **options: Any
    ) -> "BlockSparseLinear":
        """A copy of the blocks that `layout` names; by default, of those that are not all zero."""
        if not isinstance(dense, nn.Linear):
            raise TypeError(f"dense must be a torch.nn.Linear, not {type(dense).__name__}")
        layer: BlockSparseLinear = cls._from_dense(dense, block_size, layout, **options)
        return layer

    def forward(self, x: Tensor, gate: Tensor | None = None) -> Tensor:
        """`gate`, with a factor for each block, stands in for the layer's own."""
        shape = checked_shape(x, "x", self.weight.device, "the layer")
        axis = feature_axis_of(shape, self.feature_axis, self.in_features, "x")
        before, after = shape[:axis], shape[axis + 1 :]
        if len(shape) == 2:
            return self._product(x, gate, features_last=not after)
        batch = [math.prod(before)] if before or not after else []
        columns = [math.prod(after)] if after else []
        y = self._product(x.reshape(*batch, self.in_features, *columns), gate, not after)
        return y.view(*before, self.out_features, *after)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, feature_axis={self.feature_axis}"
