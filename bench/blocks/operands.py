"""BSR arrays and dense operands, as tensors."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

TYPES = {
    "bf16": torch.bfloat16,
    "f16": torch.float16,
    "f32": torch.float32,
    "tf32": torch.float32,
    "f64": torch.float64,
}
TOLERANCES = {"bf16": 1e-2, "f16": 2e-3, "f32": 2e-5, "tf32": 3e-3, "f64": 1e-12}


class Bsr(NamedTuple):
    """A square matrix, with 32-bit indices."""

    offsets: Tensor
    columns: Tensor
    values: Tensor  # (blocks, side, side)

    @property
    def side(self) -> int:
        return int(self.values.shape[-1])

    @property
    def block_rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def size(self) -> int:
        return self.block_rows * self.side


class Random:
    def __init__(self, device: str, seed: int) -> None:
        self._where = {"device": device, "generator": torch.Generator(device).manual_seed(seed)}

    def normal(self, dtype: Any, *shape: int) -> Tensor:
        return torch.randn(shape, dtype=dtype, **self._where)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, **self._where)


def offsets_of(present: Tensor) -> Tensor:
    return torch.nn.functional.pad(present.sum(1).cumsum(0), (1, 0)).int()


def tiles_of(dense: Tensor, side: int) -> Tensor:
    """A view as (block rows, block columns, side, side)."""
    return dense.unflatten(1, (-1, side)).unflatten(0, (-1, side)).transpose(1, 2)


def arranged(matrix: Tensor, by_column: bool) -> Tensor:
    return matrix.T.contiguous().T if by_column else matrix.contiguous()


def poisoned(like: Tensor, by_column: bool = False) -> Tensor:
    """Room for a result, in which whatever is not written shows."""
    if by_column:
        return like.new_full(like.shape[::-1], math.nan).T
    return like.new_full(like.shape, math.nan)


def current_stream(tensor: Tensor) -> int:
    return int(torch.cuda.current_stream().cuda_stream) if tensor.is_cuda else 0
