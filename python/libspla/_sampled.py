"""The product of two dense arrays at a matrix's stored positions (SDDMM)."""

import ctypes
from typing import Any

from . import _abi, _batches, _shapes, _types
from ._call import Call
from ._library import lib, sized
from ._matrix import Matrix
from ._plans import Key, Plans
from ._view import View


class SampledProduct(Call):
    def __init__(self, matrix: Matrix, alpha: Any, beta: Any) -> None:
        super().__init__(matrix._store, alpha, beta)
        self._matrix = matrix

    def _result_shape(self, sources: list[View]) -> tuple[int, ...]:
        left, right = (source.shape for source in sources)
        return _shapes.of_sampled_product(self._matrix.shape, self._store.nnz, left, right)

    def _product_type(self, sources: list[View]) -> str:
        return _types.matrix_type(None, _types.promote(*(source.type for source in sources)))

    def _plans(self, sources: list[View], target: View) -> Plans:
        key = Key(target.type, role="sampled")
        return self._store.plans_for(key, target.stream, sources[0].shape[-1])

    def _run(self, plans: Plans, sources: list[View], target: View, stream: int) -> None:
        if self._matrix._transposed:
            sources = [source.transposed() for source in reversed(sources)]
        for left, right, out in _batches.calls(*sources, target.as_column()):
            product = sized(
                _abi.spla_sampled_product,
                left=ctypes.pointer(left),
                right=ctypes.pointer(right),
                y=ctypes.pointer(out),
                **self._scalar_fields(),
            )
            plans.run(lib.spla_multiply_sampled, product, stream)


def sddmm(
    A: Matrix, left: Any, right: Any, out: Any = None, alpha: complex = 1.0, beta: complex = 0.0
) -> Any:
    """alpha (left @ right) at A's stored positions, plus beta out, on left's current stream.

    The result's last axis has A.nnz elements, in the order of A.update_values. Axes before the
    operands' last two are batches, as in numpy.matmul. A's values and dtype play no part.
    """
    if not isinstance(A, Matrix):
        raise TypeError(f"A must be a libspla.Matrix, not {type(A).__name__}")
    return SampledProduct(A, alpha, beta).compute(out, left=left, right=right)
