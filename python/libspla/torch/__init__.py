"""Sparse products that PyTorch can differentiate, compile and capture in CUDA graphs.

A = libspla.torch.Operator(libspla.matrix(S, device="cuda"))
y = A @ x                                  # a gradient for x
y = A.matmul(x, values)                    # and for the values
scores = libspla.torch.sddmm(A, q, k.mT)   # for both factors
"""

from ._operator import Operator, sddmm

__all__ = ["Operator", "sddmm"]
