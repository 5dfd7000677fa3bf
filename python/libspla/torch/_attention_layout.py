"""The blocks that attention looks at, and its three steps on them.

A shared layout is one matrix, of which every head is a batch. A layout for each head is one
block-diagonal matrix, which multiplies the heads' sequences laid end to end.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .. import _shapes
from .._block_pattern import BlockPattern, covered_shape, read_layout
from .._entries import checked_block
from .._plans import Allowances
from .._types import HostArray
from ._blocks import Blocks
from ._constants import moved_constant
from ._module_state import State, packed, unpacked
from ._operands import checked_shape


class AttentionLayout(nn.Module):  # type: ignore[misc]
    """A layout with its plans. Make it once, outside torch.compile; it serves every device.

    layout         (query blocks, key blocks) for all heads, or (heads, query blocks, key blocks)
    block_size     the side of a square block
    lengths        (queries, keys), if the last blocks of a shared layout are partial
    finite_inputs  True by default: absent blocks may be multiplied as zeros, so an Inf or NaN
                   can reach positions that do not attend to it
    tf32           lets float32 factors be rounded to 11 bits, for tensor cores

    Sparse tensors are (batch, heads, blocks, side, side) with a shared layout. Otherwise they are
    (batch, blocks, side, side), with one head's blocks after another's. `coordinates` holds each
    block's head, row and column.
    """

    __module__ = "libspla.torch"

    def __init__(
        self,
        layout: Any,
        block_size: int,
        lengths: tuple[int, int] | None = None,
        *,
        finite_inputs: bool = True,
        tf32: bool = False,
    ) -> None:
        super().__init__()
        stored, block = read_layout(layout, (2, 3)), checked_block(block_size, "block_size")
        if block[0] != block[1]:
            raise ValueError(f"block_size is {block_size}, but attention needs square blocks")
        side = self.block_size = block[0]
        self.heads = len(stored) if stored.ndim == 3 else None
        queries, keys = self.lengths = covered_shape(stored, block, lengths, "lengths")
        if self.heads is not None and (queries % side or keys % side):
            raise ValueError(
                f"lengths is {self.lengths}, but a layout for each head needs whole blocks of "
                f"{side}; pad the sequences, and mask the padding"
            )
        coordinates = np.stack((stored[None] if self.heads is None else stored).nonzero())
        self._adopt(coordinates, Allowances(bool(finite_inputs), bool(tf32)))
        device = layout.device if isinstance(layout, Tensor) else None
        buffer = torch.tensor(coordinates, device=device)
        self.register_buffer("coordinates", buffer, persistent=False)

    def _adopt(self, coordinates: HostArray, allowances: Allowances) -> None:
        self._coordinates, self._allowances = coordinates, allowances
        (heads, rows, columns), (queries, keys), side = coordinates, self.lengths, self.block_size
        count = 1 if self.heads is None else self.heads

        def diagonal(down: int, across: int) -> Blocks:
            places = rows + heads * (down // side), columns + heads * (across // side)
            shape = count * down, count * across
            return Blocks(BlockPattern(*places, (side, side), shape, allowances))

        self._products = self._softmax = diagonal(queries, keys)
        if self.heads is not None and queries != keys:
            # So that the matrix's diagonal, which the causal mask follows, is each head's too.
            self._softmax = diagonal(max(queries, keys), max(queries, keys))

    def __getstate__(self) -> State:
        private, coordinates = ("_products", "_softmax", "_coordinates"), self._coordinates.tolist()
        return packed(super().__getstate__(), private, self._allowances, coordinates=coordinates)

    def __setstate__(self, state: State) -> None:
        state, own, allowances = unpacked(state)
        super().__setstate__(state)
        self._adopt(np.array(own["coordinates"], np.int64), allowances)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        return super()._apply(lambda own: moved_constant(fn, own, self._coordinates), recurse)

    @property
    def finite_inputs(self) -> bool:
        return self._allowances.finite_inputs

    @property
    def tf32(self) -> bool:
        return self._allowances.tf32

    @property
    def blocks(self) -> int:
        return self._products.values_shape[0]

    def extra_repr(self) -> str:
        return (
            f"lengths={self.lengths}, heads={self.heads}, blocks={self.blocks}, "
            f"block_size={self.block_size}, finite_inputs={self.finite_inputs}, tf32={self.tf32}"
        )

    def scores(self, q: Tensor, k: Tensor) -> Tensor:
        """q @ k.mT at the stored blocks: dense times dense to sparse."""
        left = self._stacked(q, "q", self.lengths[0], None)
        right = self._stacked(k, "k", self.lengths[1], q.device)
        if q.shape[-1] != k.shape[-1]:
            raise ValueError(f"q has the head size {q.shape[-1]}, but k has {k.shape[-1]}")
        _shapes.broadcast(tuple(left.shape[:-2]), tuple(right.shape[:-2]), "q and k")
        return self._products.sample(left, right)

    def softmax(
        self,
        scores: Tensor,
        scale: float = 1.0,
        *,
        causal: bool = False,
        mask: Tensor | None = None,
    ) -> Tensor:
        """The softmax of scale * scores over each query's stored keys. With none it is zero.

        `causal` hides the keys after a query's own position. `mask` is boolean, True where a query
        may see a key, and broadcasts to (batch, heads, queries, keys); or it is from `pack_mask`.
        """
        batch = self._batch_of(scores, "scores")
        if isinstance(scale, Tensor) and scale.requires_grad:
            raise TypeError("scale needs a gradient, which it cannot get here; multiply q by it")
        if mask is not None:
            checked_shape(mask, "mask", scores.device, "scores")
            mask = mask if mask.dtype == torch.uint8 else self.pack_mask(mask)
            count = self._mask_bytes()
            if mask.ndim == 0 or mask.shape[-1] != count:
                raise ValueError(
                    f"mask has the shape {tuple(mask.shape)}, but this layout's bits are {count} "
                    "bytes; pass a boolean mask, or the result of pack_mask"
                )
            batch = _shapes.broadcast(batch, tuple(mask.shape[:-1]), "scores and mask")
            scores = scores.expand(*batch, -1, -1, -1)
        return self._softmax.softmax(scores, mask, scale, causal)

    def matmul(self, weights: Tensor, v: Tensor, *, transpose: bool = False) -> Tensor:
        """weights @ v, or weights.mT @ v: sparse times dense to dense."""
        batch = self._batch_of(weights, "weights")
        queries, keys = self.lengths
        dense = self._stacked(v, "v", queries if transpose else keys, weights.device)
        _shapes.broadcast(batch, tuple(dense.shape[:-2]), "weights and v")
        result = self._products.matmul(dense, weights, transposed=transpose)
        if self.heads is None:
            return result
        return result.unflatten(-2, (self.heads, keys if transpose else queries))

    def pack_mask(self, mask: Tensor) -> Tensor:
        """A bit for each stored entry of a boolean mask, so that calls need not gather them."""
        shape, side = checked_shape(mask, "mask", None), self.block_size
        if mask.dtype != torch.bool:
            raise TypeError(f"mask is {mask.dtype}; pass booleans, True where a query sees a key")
        whole = self.lengths if self.heads is None else (self.heads, *self.lengths)
        if any(n != 1 and n != wanted for n, wanted in zip(shape[::-1], whole[::-1], strict=False)):
            raise ValueError(f"mask has the shape {shape}, which does not broadcast to {whole}")
        heads, rows, columns = self.coordinates.to(mask.device)[..., None, None]
        within = torch.arange(side, device=mask.device)
        queries = (rows * side + within[:, None]).clamp(max=self.lengths[0] - 1)
        keys = (columns * side + within).clamp(max=self.lengths[1] - 1)
        mask = mask.expand(*shape[: -len(whole)], *whole)
        seen = mask[..., queries, keys] if self.heads is None else mask[..., heads, queries, keys]
        bits = seen.flatten(-3).to(torch.uint8)
        bits = nn.functional.pad(bits, (0, 8 * self._mask_bytes() - bits.shape[-1]))
        places = torch.arange(8, dtype=torch.uint8, device=mask.device)
        return (bits.unflatten(-1, (bits.shape[-1] // 8, 8)) << places).sum(-1, dtype=torch.uint8)

    def _mask_bytes(self) -> int:
        """Never the length of a dense mask's last axis, so that none can pass for packed."""
        count = max(-(-self.blocks * self.block_size**2 // 8), 2)
        return count + 1 if count == self.lengths[1] else count

    def to_dense(self, sparse: Tensor) -> Tensor:
        """As (batch, heads, queries, keys), with zeros for absent blocks. It has gradients."""
        batch, side = self._batch_of(sparse, "sparse"), self.block_size
        queries, keys = self.lengths
        grid = self.heads or 1, -(-queries // side), -(-keys // side)
        tiles = sparse.new_zeros((*batch, *grid, side, side))
        heads, rows, columns = self.coordinates.to(sparse.device)
        tiles[..., heads, rows, columns, :, :] = sparse
        dense = tiles.transpose(-3, -2).flatten(-2).flatten(-3, -2)[..., :queries, :keys]
        return dense.squeeze(-3) if self.heads is None else dense

    def _batch_of(self, sparse: Tensor, what: str) -> tuple[int, ...]:
        shape, wanted = checked_shape(sparse, what, None), self._products.values_shape
        if shape[-3:] != wanted:
            raise ValueError(f"{what} has the shape {shape}, but must end in {wanted}")
        return shape[:-3]

    def _stacked(self, dense: Tensor, what: str, length: int, device: Any) -> Tensor:
        shape = checked_shape(dense, what, device, "the other operand")
        _shapes.feature_axis_of(shape, -2, length, what)
        if self.heads is None:
            return dense
        if len(shape) >= 3 and shape[-3] == 1:
            return dense.expand(*shape[:-3], self.heads, -1, -1).flatten(-3, -2)
        _shapes.feature_axis_of(shape, -3, self.heads, what)
        return dense.flatten(-3, -2)
