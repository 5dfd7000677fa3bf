"""Convolutions that are sparse over blocks of channels, and dense over the kernel.

The input's patches are gathered into a matrix with a row for each output position, and the channels
of one tap after another in it. One block-sparse product then sums over all taps.
"""

import math
import operator
from typing import Any, ClassVar

from torch import Tensor, nn

from .._plans import Allowances
from ._operands import checked_shape
from ._weights import BlockWeights

Sizes = int | tuple[int, ...]


def _for_each_axis(given: Any, axes: int, what: str, least: int) -> tuple[int, ...]:
    try:
        listed = given if isinstance(given, tuple | list) else (given,) * axes
        sizes = tuple(map(operator.index, listed))
    except TypeError:
        raise TypeError(f"{what} must be an integer or a tuple of them, not {given!r}") from None
    if len(sizes) != axes or min(sizes) < least:
        raise ValueError(f"{what} is {given}; it needs one size or {axes}, each at least {least}")
    return sizes


class _BlockSparseConv(BlockWeights):
    _axes: ClassVar[int]
    _twin: ClassVar[Any]

    def __init__(
        self,
        layout: Any,
        block_size: int | tuple[int, int],
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        bias: bool = True,
        *,
        shape: tuple[int, int] | None = None,
        gate: bool = False,
        finite_inputs: bool = True,
        tf32: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        kernel = _for_each_axis(kernel_size, self._axes, "kernel_size", 1)
        allowances = Allowances(bool(finite_inputs), bool(tf32))
        super().__init__(layout, block_size, shape, kernel, bias, gate, allowances, device, dtype)
        self.out_channels, self.in_channels = self._shape
        self.kernel_size = kernel
        self.stride = _for_each_axis(stride, self._axes, "stride", 1)
        self.dilation = _for_each_axis(dilation, self._axes, "dilation", 1)
        self.padding: tuple[int, ...] | str
        if padding == "same" and max(self.stride) == 1:
            self.padding = "same"
        elif isinstance(padding, str) and padding != "valid":
            raise ValueError(f'padding is {padding!r}; use sizes, "valid" or, at stride 1, "same"')
        else:
            sizes = 0 if padding == "valid" else padding
            self.padding = _for_each_axis(sizes, self._axes, "padding", 0)

    @classmethod
    def from_dense(
        cls, dense: nn.Module, block_size: int | tuple[int, int], layout: Any = None, **options: Any
    ) -> Any:
        """A copy of the blocks that `layout` names; by default, of those that are not all zero."""
        if not isinstance(dense, cls._twin):
            raise TypeError(
                f"dense must be a torch.nn.{cls._twin.__name__}, not {type(dense).__name__}"
            )
        if dense.groups != 1 or dense.padding_mode != "zeros":
            raise ValueError('dense must have groups=1 and padding_mode="zeros"')
        names = "kernel_size", "stride", "padding", "dilation"
        geometry = {name: getattr(dense, name) for name in names}
        return cls._from_dense(dense, block_size, layout, **geometry, **options)

    def forward(self, x: Tensor, gate: Tensor | None = None) -> Tensor:
        """x is (batch, channels, *positions), or has no batch. `gate` replaces the layer's own."""
        shape, axes = checked_shape(x, "x", self.weight.device, "the layer"), self._axes
        if len(shape) not in (axes + 1, axes + 2) or shape[-axes - 1] != self.in_channels:
            raise ValueError(
                f"x has the shape {shape}, but needs an optional batch, {self.in_channels} "
                f"channels and {axes} more axes"
            )
        patches = self._patches(x.movedim(-axes - 1, -1))
        positions = patches.shape[: len(shape) - 1]
        rows = patches.reshape(math.prod(positions), self._blocks.shape[1])
        y = self._product(rows, gate, features_last=True)
        y = y.view(*positions, self.out_channels).movedim(-1, -axes - 1)
        return y.contiguous() if x.is_contiguous() else y

    def _patches(self, x: Tensor) -> Tensor:
        """(..., *positions, channels) as (..., *output positions, *kernel, whole blocks)."""
        spans = [s * (n - 1) + 1 for s, n in zip(self.dilation, self.kernel_size, strict=True)]
        margins = [0, -self.in_channels % self.block_size[1]]
        for axis in reversed(range(self._axes)):
            if isinstance(self.padding, str):
                margins += [(spans[axis] - 1) // 2, spans[axis] // 2]
            else:
                margins += [self.padding[axis]] * 2
        x = (nn.functional.pad(x, margins) if any(margins) else x).contiguous()
        first = x.ndim - 1 - self._axes
        for axis, span in enumerate(spans):
            if x.shape[first + axis] < span:
                raise ValueError(
                    f"x has {x.shape[first + axis]} positions with its padding, but the kernel "
                    f"spans {span}; add padding"
                )
            x = x.unfold(first + axis, span, self.stride[axis])[..., :: self.dilation[axis]]
        return x.movedim(first + self._axes, -1)

    def extra_repr(self) -> str:
        return (
            f"{super().extra_repr()}, kernel_size={self.kernel_size}, stride={self.stride}, "
            f"padding={self.padding}, dilation={self.dilation}"
        )


class BlockSparseConv1d(_BlockSparseConv):
    """torch.nn.Conv1d between the blocks of channels where `layout` is not zero.

    The other arguments are those of BlockSparseLinear, and `finite_inputs` is True by default.
    """

    __module__ = "libspla.torch"
    _axes, _twin = 1, nn.Conv1d


class BlockSparseConv2d(_BlockSparseConv):
    """torch.nn.Conv2d between the blocks of channels where `layout` is not zero.

    The other arguments are those of BlockSparseLinear, and `finite_inputs` is True by default.
    """

    __module__ = "libspla.torch"
    _axes, _twin = 2, nn.Conv2d
