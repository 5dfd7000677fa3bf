"""What the linear and convolutional layers share: weights in blocks, their layout, gate and bias.

`weight` is (blocks, *kernel, outputs, inputs), with the blocks in the order of the layout's rows.
Each tap of a kernel is one more block of the same block row, so a layer is always one product.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .._block_pattern import BlockPattern, covered_shape, read_layout
from .._entries import checked_block, in_blocks
from .._plans import Allowances
from .._types import HostArray
from ._blocks import Blocks
from ._constants import moved_constant
from ._module_state import State, packed, unpacked
from ._operands import checked_shape


def _tiles(dense: Tensor, block: tuple[int, int]) -> Tensor:
    """(outputs, inputs, *kernel) as (block rows, block columns, *kernel, *block)."""
    rows, columns = in_blocks(dense.shape[:2], block)
    padded = dense.new_zeros((rows * block[0], columns * block[1], *dense.shape[2:]))
    padded[: dense.shape[0], : dense.shape[1]] = dense
    return padded.view(rows, block[0], columns, block[1], *dense.shape[2:]).movedim(
        (1, 3), (-2, -1)
    )


def _resize_to_ones(parameter: nn.Parameter, blocks: int) -> None:
    """In place, so that an optimiser still has it."""
    ones = parameter.new_ones((blocks, *parameter.shape[1:]))
    parameter.grad = None
    # While an earlier result lives, autograd forgets the old shape only if the type changes.
    parameter.data = ones.new_empty(0, dtype=torch.complex128)
    parameter.data = ones


class BlockWeights(nn.Module):  # type: ignore[misc]
    def __init__(
        self,
        layout: Any,
        block_size: int | tuple[int, int],
        shape: tuple[int, int] | None,
        kernel: tuple[int, ...],
        bias: bool,
        gate: bool,
        allowances: Allowances,
        device: Any,
        dtype: Any,
    ) -> None:
        super().__init__()
        stored = read_layout(layout)
        self.block_size = checked_block(block_size, "block_size")
        self._shape = covered_shape(stored, self.block_size, shape)
        self._kernel, self._allowances = kernel, allowances
        self._adopt(stored)

        def parameter(*sizes: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(sizes, device=device, dtype=dtype))

        blocks = int(stored.sum())
        self.weight = parameter(blocks, *kernel, *self.block_size)
        self.register_parameter("bias", parameter(self._shape[0]) if bias else None)
        self.register_parameter("gate", parameter(blocks) if gate else None)
        self.register_buffer("layout", torch.empty(stored.shape, dtype=torch.bool, device=device))
        self.reset_parameters()

    def _adopt(self, stored: HostArray) -> None:
        (rows, columns), taps = stored.nonzero(), math.prod(self._kernel)
        # With a kernel, the inputs are whole blocks of channels for one tap after another.
        columns = (columns[:, None] + stored.shape[1] * np.arange(taps)).ravel()
        inputs = taps * stored.shape[1] * self.block_size[1] if self._kernel else self._shape[1]
        shape = self._shape[0], inputs
        pattern = BlockPattern(rows.repeat(taps), columns, self.block_size, shape, self._allowances)
        self._stored, self._blocks = stored, Blocks(pattern)

    def __getstate__(self) -> State:
        private = "_blocks", "_stored", "_shape", "_kernel"
        own = {"stored": self._stored.tolist(), "shape": self._shape, "kernel": self._kernel}
        return packed(super().__getstate__(), private, self._allowances, **own)

    def __setstate__(self, state: State) -> None:
        state, own, allowances = unpacked(state)
        super().__setstate__(state)
        self._shape, self._kernel, self._allowances = own["shape"], own["kernel"], allowances
        self._adopt(np.array(own["stored"], bool).reshape(self.layout.shape))

    @property
    def finite_inputs(self) -> bool:
        return self._allowances.finite_inputs

    @property
    def tf32(self) -> bool:
        return self._allowances.tf32

    def reset_parameters(self) -> None:
        """As torch's dense layers do, but from the inputs that each output really has."""
        outputs, inputs = self.block_size
        widths = np.minimum(inputs, self._shape[1] - inputs * np.arange(self._stored.shape[1]))
        fan_in = (self._stored @ widths) * math.prod(self._kernel)
        bounds = np.where(fan_in > 0, np.maximum(fan_in, 1) ** -0.5, 0)
        with torch.no_grad():
            self.layout.copy_(torch.from_numpy(self._stored))
            of_blocks = self.weight.new_tensor(bounds[self._stored.nonzero()[0]])
            self.weight.uniform_(-1, 1).movedim(0, -1).mul_(of_blocks)
            if self.bias is not None:
                of_outputs = self.bias.new_tensor(bounds.repeat(outputs)[: self._shape[0]])
                self.bias.uniform_(-1, 1).mul_(of_outputs)
            if self.gate is not None:
                self.gate.fill_(1)

    def to_dense(self) -> Tensor:
        """The weight of the dense twin, with the layer's own gate applied. It has gradients."""
        blocks = self.weight
        if self.gate is not None:
            blocks = (blocks.movedim(0, -1) * self.gate).movedim(-1, 0)
        tiles = blocks.new_zeros((*self.layout.shape, *blocks.shape[1:]))
        tiles[self.layout] = blocks
        dense = tiles.movedim((-2, -1), (1, 3)).flatten(2, 3).flatten(0, 1)
        return dense[: self._shape[0], : self._shape[1]]

    @classmethod
    def _from_dense(cls, dense: nn.Module, block_size: Any, layout: Any, **options: Any) -> Any:
        weight, bias = dense.weight.detach(), dense.bias
        tiles = _tiles(weight, checked_block(block_size, "block_size"))
        layer = cls(
            tiles.flatten(2).any(2) if layout is None else layout,
            block_size,
            shape=weight.shape[:2],
            bias=bias is not None,
            device=weight.device,
            dtype=weight.dtype,
            **options,
        )
        with torch.no_grad():
            layer.weight.copy_(tiles[layer.layout])
            if bias is not None:
                layer.bias.copy_(bias)
        return layer

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        def convert(tensor: Tensor) -> Tensor:
            if tensor is self.layout:
                return moved_constant(fn, tensor, self._stored)
            if tensor.ndim < 4:
                return fn(tensor)
            # With three axes, weights are spared the memory formats that are meant for images.
            blocks = tensor.flatten(0, -3)
            converted = fn(blocks)
            return tensor if converted is blocks else converted.view(tensor.shape).detach()

        return super()._apply(convert, recurse)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """The stored layout replaces the layer's own, even with another number of blocks."""
        layout, errors = state.get(f"{prefix}layout"), rest[-1]
        if isinstance(layout, Tensor) and layout.shape == self.layout.shape and not layout.is_meta:
            stored = read_layout(layout)
            if not np.array_equal(stored, self._stored):
                wanted = (int(stored.sum()), *self.weight.shape[1:])
                if getattr(state.get(f"{prefix}weight", self.weight), "shape", None) != wanted:
                    errors.append(
                        f"{prefix}layout differs from the layer's, so it needs a {prefix}weight "
                        f"of the shape {wanted}; load both, into a layer of that block size"
                    )
                    return
                self._adopt(stored)
                for parameter in (self.weight, self.gate):
                    if parameter is not None and len(parameter) != wanted[0]:
                        _resize_to_ones(parameter, wanted[0])
        super()._load_from_state_dict(state, prefix, *rest)

    def _product(self, x: Tensor, gate: Tensor | None, features_last: bool) -> Tensor:
        """With the bias, for an x of two axes or more."""
        weight, bias = self.weight, self.bias
        if weight.shape[-2:] != self.block_size:
            raise ValueError(
                f"weight has the shape {tuple(weight.shape)}, but must end in {self.block_size}"
            )
        if gate is None:
            gate = self.gate
        elif checked_shape(gate, "gate", weight.device, "the layer") != (weight.shape[0],):
            raise ValueError(
                f"gate has the shape {tuple(gate.shape)}, but there are {weight.shape[0]} blocks"
            )
        if self._kernel:
            weight = weight.flatten(0, -3)
            if gate is not None:
                gate = gate[:, None].expand(-1, math.prod(self._kernel)).flatten()
        y = self._blocks.matmul(x, weight, gate, features_last=features_last)
        if bias is None:
            return y
        return y.add_((bias if features_last else bias[:, None]).to(y.dtype))

    def extra_repr(self) -> str:
        return (
            f"{self._shape[1]}, {self._shape[0]}, blocks={len(self.weight)}/{self._stored.size}, "
            f"block_size={self.block_size}, bias={self.bias is not None}, "
            f"gate={self.gate is not None}, finite_inputs={self.finite_inputs}, tf32={self.tf32}"
        )
