"""A small matrix for libspla.torch, and its products in dense torch. Importing it needs torch."""

import numpy as np
from support import dense, need

import libspla

torch = need("torch")
spla_torch = need("libspla.torch")

# Unsorted, with a duplicate and an empty row.
ROWS, COLUMNS, SHAPE = [3, 0, 1, 3, 0, 1, 3], [2, 1, 0, 0, 1, 2, 1], (4, 3)
NNZ = len(ROWS)


def tensor(shape, device, dtype="float64", seed=1):
    return torch.tensor(dense(shape, dtype, seed), device=device, requires_grad=True)


def operator(device, dtype="float64", seed=0):
    values = dense(NNZ, dtype, seed)
    return spla_torch.Operator(libspla.coo(ROWS, COLUMNS, values, SHAPE, device))


def densified(values):
    placement = np.zeros((NNZ, *SHAPE))
    placement[range(NNZ), ROWS, COLUMNS] = 1
    return (values[..., None, None] * torch.tensor(placement).to(values)).sum(-3)


def layer(A, x, values):
    """Every kind of product, from both sides."""
    y = A.matmul(x, values).tanh() + A.matmul(x)
    scores = spla_torch.sddmm(A, y, x.mT)
    return A.H.matmul(y, scores).mT + A.rmatmul(y.mT)


def dense_layer(A, x, values):
    own = densified(torch.tensor(A.matrix.to_scipy().data).to(x))
    y = (densified(values) @ x).tanh() + own @ x
    scores = (y @ x.mT)[..., ROWS, COLUMNS]
    return (densified(scores).mH @ y).mT + y.mT @ own


def with_gradients(function, A, *inputs):
    result = function(A, *inputs)
    return result.detach(), *torch.autograd.grad(result.abs().square().sum(), inputs)


def assert_as_dense(results, A, x, values):
    torch.testing.assert_close(results, with_gradients(dense_layer, A, x, values))
