"""Attention over a layout of blocks."""

import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from .._block_pattern import read_layout
from ._attention_layout import AttentionLayout
from ._operands import checked_shape, real_type

# For each layout tensor: its version, and its AttentionLayout for each size. Reading a tensor again
# would wait for its GPU, and a CUDA graph's plans must live as long as the caller's tensor does.
_of_tensors = WeakIdKeyDictionary()


@functools.lru_cache(maxsize=16)
def _of_contents(
    contents: bytes, shape: tuple[int, ...], block_size: int, lengths: tuple[int, int], device: Any
) -> AttentionLayout:
    stored = np.frombuffer(contents, bool).reshape(shape)
    with torch.inference_mode(False):
        layout: AttentionLayout = AttentionLayout(stored, block_size, lengths).to(device)
    return layout


def _prepared(layout: Any, block_size: int | None, q: Tensor, k: Tensor) -> AttentionLayout:
    known: dict[object, AttentionLayout] = {}
    if isinstance(layout, Tensor) and not layout.is_inference():
        if layout not in _of_tensors or _of_tensors[layout][0] != layout._version:
            _of_tensors[layout] = layout._version, known
        known = _of_tensors[layout][1]
    lengths = q.shape[-2], k.shape[-2]
    key = block_size, lengths, q.device
    if key not in known:
        stored = read_layout(layout, (2, 3))
        if block_size is None:
            block_size, left_over = divmod(lengths[0], max(stored.shape[-2], 1))
            if left_over or not block_size:
                raise ValueError(
                    f"q's {lengths[0]} positions are not {stored.shape[-2]} whole blocks; "
                    "pass block_size"
                )
        known[key] = _of_contents(stored.tobytes(), stored.shape, block_size, lengths, q.device)
    return known[key]


def block_sparse_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    layout: Any,
    block_size: int | None = None,
    *,
    scale: float | None = None,
    causal: bool = False,
    mask: Tensor | None = None,
) -> Tensor:
    """softmax(scale q @ k.mT) @ v over the layout's blocks. A query that sees no key gives zeros.

    q, k, v     (batch, heads, sequence, head size)
    layout      an AttentionLayout, or the array to make one from, with finite_inputs=True
    block_size  for such an array; by default the queries over its rows
    scale       by default one over the square root of q's head size

    `causal` and `mask` are as in AttentionLayout.softmax.
    """
    for name, dense in (("q", q), ("k", k), ("v", v)):
        if len(checked_shape(dense, name, None)) < 2:
            raise ValueError(f"{name} must be (batch, heads, sequence, head size)")
    if not isinstance(layout, AttentionLayout):
        prepare = torch.compiler.disable(_prepared) if torch.compiler.is_compiling() else _prepared
        layout = prepare(layout, block_size, q, k)
    elif block_size is not None and block_size != layout.block_size:
        raise ValueError(f"block_size is {block_size}, but the layout has {layout.block_size}")
    if scale is None:
        scale = max(q.shape[-1], 1) ** -0.5
    if abs(scale) < 1 and real_type(q, k) == torch.float16:  # Unscaled scores could overflow.
        q, scale = q * scale, 1.0
    return layout.matmul(layout.softmax(layout.scores(q, k), scale, causal=causal, mask=mask), v)
