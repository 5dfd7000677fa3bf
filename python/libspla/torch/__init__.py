"""Sparse products and layers that PyTorch can differentiate, compile and capture in CUDA graphs.

A = libspla.torch.Operator(libspla.matrix(S, device="cuda"))
y = A @ x                                  # a gradient for x
y = A.matmul(x, values)                    # and for the values
scores = libspla.torch.sddmm(A, q, k.mT)   # for both factors

layer = libspla.torch.BlockSparseLinear(layout, block_size=32)
y = libspla.torch.block_sparse_attention(q, k, v, layout, causal=True)
"""

from ._attention import block_sparse_attention
from ._attention_layout import AttentionLayout
from ._convolution import BlockSparseConv1d, BlockSparseConv2d
from ._linear import BlockSparseLinear
from ._operator import Operator, sddmm

__all__ = [
    "AttentionLayout",
    "BlockSparseConv1d",
    "BlockSparseConv2d",
    "BlockSparseLinear",
    "Operator",
    "block_sparse_attention",
    "sddmm",
]
