"""The differentiable matrix that users hold."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _shapes
from .._matrix import Matrix
from .._store import Store
from . import _gradients, _ops
from ._handles import handle_of, store_of
from ._operands import checked_shape, common_type

_gradients.register()


class _Facts(NamedTuple):
    """What tracing needs to know of a matrix, and all its views share."""

    handle: Tensor
    shape: tuple[int, int]
    nnz: int
    dtype: torch.dtype
    device: torch.device


def _facts_of(store: Store) -> _Facts:
    dtype, device = getattr(torch, store.type), torch.device(store.context.name)
    return _Facts(handle_of(store), store.shape, store.nnz, dtype, device)


class Operator:
    """A libspla.Matrix whose products record gradients. Make it outside torch.compile."""

    __module__ = "libspla.torch"

    def __init__(self, matrix: Matrix) -> None:
        if not isinstance(matrix, Matrix):
            raise TypeError(
                f"expected a libspla.Matrix, not {type(matrix).__name__}; "
                "make one with libspla.matrix, csr, csc, coo or read"
            )
        self._facts = _facts_of(matrix._store)
        self._transposed, self._conjugated = matrix._transposed, matrix._conjugated

    @property
    def matrix(self) -> Matrix:
        return Matrix(store_of(self._facts.handle), self._transposed, self._conjugated)

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self._facts.shape
        return (columns, rows) if self._transposed else (rows, columns)

    @property
    def nnz(self) -> int:
        return self._facts.nnz

    @property
    def dtype(self) -> torch.dtype:
        return self._facts.dtype

    @property
    def device(self) -> torch.device:
        return self._facts.device

    def __repr__(self) -> str:
        return f"libspla.torch.Operator({self.matrix!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, (self.matrix,)

    def _view(self, transpose: bool, conjugate: bool) -> "Operator":
        view = object.__new__(Operator)
        view._facts = self._facts
        view._transposed = not self._transposed if transpose else self._transposed
        view._conjugated = not self._conjugated if conjugate else self._conjugated
        return view

    @property
    def T(self) -> "Operator":
        return self._view(transpose=True, conjugate=False)

    @property
    def H(self) -> "Operator":
        return self._view(transpose=True, conjugate=True)

    def conj(self) -> "Operator":
        return self._view(transpose=False, conjugate=True)

    def matmul(self, x: Tensor, values: Tensor | None = None) -> Tensor:
        """A @ x. `values`, of the shape (..., nnz), stand in for the matrix's own."""
        return self._multiply(x, values, from_left=False)

    def rmatmul(self, x: Tensor, values: Tensor | None = None) -> Tensor:
        """x @ A, with `values` as in matmul."""
        return self._multiply(x, values, from_left=True)

    # torch.compile cannot trace these. __torch_function__ is no remedy: while tracing, it is given
    # the same arguments for A @ x as for x @ A.
    __matmul__, __rmatmul__ = matmul, rmatmul

    def _multiply(self, x: Tensor, values: Tensor | None, from_left: bool) -> Tensor:
        x_shape = checked_shape(x, "x", self.device)
        values_shape = None if values is None else checked_shape(values, "values", self.device)
        _shapes.of_product(self.shape, self.nnz, x_shape, values_shape, from_left)
        if values is None:
            dtype = torch.promote_types(self.dtype, x.dtype)
        else:
            dtype = common_type(x, values)
            values = values.to(dtype)
        dense_axis = -2 if from_left else -1
        block = x.unsqueeze(dense_axis) if x.ndim == 1 else x
        length = self.shape[1 if from_left else 0]
        flags = self._transposed, self._conjugated, from_left
        result = _ops.matmul(self._facts.handle, block.to(dtype), values, length, *flags)
        return result.squeeze(dense_axis) if x.ndim == 1 else result

    def prepare(
        self,
        *,
        columns: int = 1,
        order: str | None = None,
        product: str = "own",
        dtype: Any = None,
    ) -> "Operator":
        """Plans now for products from both sides and their gradients, with results of `dtype`.

        `product` is as in Matrix.prepare, but "external" and "sampled" each plan the other too, for
        the gradients. `order` plans for one layout and not both: with contiguous tensors, "C" for
        A @ x and "F" for x @ A.
        """
        matrix, product = self.matrix, "external" if product == "sampled" else product
        for view in (matrix, matrix.T, matrix.H, matrix.conj()):
            for layout in ("C", "F") if order is None else (order,):
                view.prepare(columns=columns, order=layout, product=product, dtype=dtype)
        if product == "external":
            matrix.prepare(product="sampled", dtype=dtype)
        return self


def sddmm(A: Operator, left: Tensor, right: Tensor) -> Tensor:
    """left @ right at A's stored positions, as libspla.sddmm gives it, with gradients for both."""
    if not isinstance(A, Operator):
        raise TypeError(f"A must be a libspla.torch.Operator, not {type(A).__name__}")
    shapes = checked_shape(left, "left", A.device), checked_shape(right, "right", A.device)
    _shapes.of_sampled_product(A.shape, A.nnz, *shapes)
    dtype = common_type(left, right)
    return _ops.sddmm(A._facts.handle, left.to(dtype), right.to(dtype), A.nnz, A._transposed)
