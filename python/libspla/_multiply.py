"""The general product of a matrix and a dense operand, on either side and in batches."""

import ctypes
from typing import Any

from . import _abi, _batches, _shapes, _types
from ._call import Call
from ._library import lib, sized
from ._plans import Key, Plans
from ._store import Store
from ._view import View


class Product(Call):
    """alpha op(A) x + beta out. The inputs are x and, if the key says so, external values.

    `from_left` reads x and out as their transposes, so that x @ A shares the plan of A.T @ x.
    """

    def __init__(
        self, store: Store, key: Key, alpha: Any, beta: Any, from_left: bool = False
    ) -> None:
        super().__init__(store, alpha, beta)
        self._key, self._from_left = key, from_left

    def _result_shape(self, sources: list[View]) -> tuple[int, ...]:
        shape = self._store.shape
        matrix = shape if self._key.transposed == self._from_left else shape[::-1]
        values = sources[1].shape if self._key.role == "external" else None
        return _shapes.of_product(
            matrix, self._store.nnz, sources[0].shape, values, self._from_left
        )

    def _product_type(self, sources: list[View]) -> str:
        is_external = self._key.role == "external"
        values = _types.matrix_type(None, sources[1].type) if is_external else self._store.type
        return _types.promote(values, sources[0].type)

    def _plans(self, sources: list[View], target: View) -> Plans:
        x, key = sources[0], self._key.in_type(target.type)
        if len(x.shape) == 1:
            return self._store.plans_for(key, target.stream)
        # The layout of x decides, since it is read for each entry and the result only written once.
        # A host array reaches a GPU in C order.
        in_f_order = x.gpu == self._store.context.gpu and x.is_column_major()
        columns = x.shape[-2 if self._from_left else -1]
        return self._store.plans_for(key, target.stream, columns, in_f_order != self._from_left)

    def _run(self, plans: Plans, sources: list[View], target: View, stream: int) -> None:
        x, *values = sources
        if len(x.shape) == 1:
            x, target = x.as_column(), target.as_column()
        elif self._from_left:
            x, target = x.transposed(), target.transposed()
        for dense in _batches.calls(x, *map(View.as_column, values), target):
            product = sized(
                _abi.spla_product,
                x=ctypes.pointer(dense[0]),
                values=ctypes.pointer(dense[1]) if values else None,
                y=ctypes.pointer(dense[-1]),
                **self._scalar_fields(),
            )
            plans.run(lib.spla_multiply, product, stream)
