"""The operator of least squares, and of interior-point and splitting methods."""

import ctypes
from typing import Any

import numpy as np

from . import _abi, _operands, _scaling, _types
from ._constructors import matrix
from ._library import lib, sized
from ._matrix import Matrix
from ._memory import allocate, copy_of, host_copy
from ._plans import Plans
from ._solver import System
from ._types import HostArray
from ._vectors import Vectors, packed_vector, read_vector, require_vector
from ._view import View


class NormalOperator:
    """diag(diagonal) + P + A.H @ diag(weights) @ A, for `cg`. It is never formed.

    A and P are matrices, or anything that `matrix` takes; either may be None. Updates of their
    values reach the operator. `weights` and `diagonal` are vectors, which are copied, or numbers.
    """

    __module__ = "libspla"
    __array_ufunc__ = None
    ndim = 2

    def __init__(self, A: Any, weights: Any = None, *, P: Any = None, diagonal: Any = None) -> None:
        device = next((term.device for term in (A, P) if isinstance(term, Matrix)), None)
        self._matrices: dict[str, Matrix] = {}  # by their names in spla_cg_system
        for name, term in (("a", A), ("p", P)):
            if term is not None:
                self._matrices[name] = term if isinstance(term, Matrix) else matrix(term, device)
                device = self._matrices[name].device
        if not self._matrices:
            raise ValueError("A and P are both None; give at least one")
        first, *_ = self._matrices.values()
        self._context, self._rows = first._store.context, first.shape[1]
        self._type = _types.promote(first._store.type, "float32")
        if P is not None:
            self._admit(self._matrices["p"])
        if A is not None:
            self._matrices["a_adjoint"] = first.H
        elif weights is not None:
            raise ValueError("weights are for the rows of A, which is None; leave them out")
        given = (("weights", weights, first.shape[0]), ("diagonal", diagonal, self._rows))
        self._vectors = {
            name: self._copy(vector, name, rows)
            for name, vector, rows in given
            if vector is not None
        }
        self._systems: dict[str, tuple[dict[str, Plans], System]] = {}

    def _admit(self, P: Matrix) -> None:
        if P.shape != self.shape:
            raise ValueError(f"P has the shape {P.shape}, but needs {self.shape}")
        if P._store.context is not self._context:
            raise ValueError(f"P is on {P.device} but A is on {self.device}; use one device")
        self._type = _types.promote(self._type, P._store.type)

    def _copy(self, vector: Any, name: str, rows: int) -> View:
        if isinstance(vector, int | float | complex | np.number):
            vector = np.full(rows, vector)
        view = read_vector(vector, name, rows, self._type, self._context)
        return copy_of(view, self._type, self._context)

    @property
    def shape(self) -> tuple[int, int]:
        return self._rows, self._rows

    @property
    def dtype(self) -> Any:
        return np.dtype(self._type)

    @property
    def device(self) -> str:
        return self._context.name

    def __repr__(self) -> str:
        rows = self._rows
        return f"<libspla.NormalOperator {rows}x{rows}, {self._type}, device {self.device}>"

    def __reduce__(self) -> str:
        raise TypeError("a NormalOperator cannot be pickled or copied; make one from its terms")

    def diagonal(self) -> HostArray:
        """A NumPy array."""
        type, context = self._type, self._context
        total = np.zeros(self._rows, type)
        if "diagonal" in self._vectors:
            total += host_copy(self._vectors["diagonal"])
        if "p" in self._matrices:
            total += self._matrices["p"].diagonal()
        if "a" in self._matrices:
            entries = self._matrices["a"]._entries()
            total += _scaling.gram_diagonal(entries, self._vectors.get("weights"), type, context)
        return total

    def matvec(self, x: Any) -> Any:
        """The product with one vector. It blocks, and is meant for checking a solution."""
        context, rows = self._context, self._rows
        context.require_usable()
        operand = _operands.read(x, "x", context)
        require_vector(operand, rows, context)
        type = operand.kind.result_type(_types.promote(self._type, operand.view.type))
        vectors = Vectors(operand, rows, type, context)
        source, result = allocate(context, (rows,), type), allocate(context, (rows,), type)
        context.synchronize(context.stream)
        vectors.send(x, "x", source.pointer)
        self._await_updates()
        self._multiply(source, result)
        return vectors.fetch(result.pointer, context.stream)

    __matmul__ = dot = matvec

    def _multiply(self, x: View, y: View) -> None:
        context, (plans, system) = self._context, self._planned(x.type)

        def product(name: str, **views: View | None) -> None:
            struct = sized(_abi.spla_product)
            for field, view in views.items():
                if view is not None:
                    dense = packed_vector(view.pointer, view.shape[0], view.type)
                    setattr(struct, field, ctypes.pointer(dense))
            plans[name].run(lib.spla_multiply, struct, context.stream)

        diagonal = system.terms.get("diagonal")
        shift = {"diagonal": diagonal, "diagonal_operand": x} if diagonal else {}
        if "a" in plans:
            inner = allocate(context, self._matrices["a"].shape[:1], x.type)
            product("a", x=x, out=inner, row_scale=system.terms.get("weights"))
            product("a_adjoint", x=inner, out=y, **shift)
            if "p" in plans:
                plans["p"].spmv(1.0, x.pointer, 1.0, y.pointer, context.stream)
        else:
            product("p", x=x, out=y, **shift)
        context.synchronize(context.stream)

    def _await_updates(self) -> None:
        for term in self._matrices.values():
            term._store.await_updates()

    def _planned(self, type: str) -> tuple[dict[str, Plans], System]:
        plans = {name: term._plans_in(type) for name, term in self._matrices.items()}
        known = self._systems.get(type)
        if known is None or known[0] != plans:  # A matrix's first update may replace its plans.
            terms: dict[str, Any] = {name: each.original for name, each in plans.items()}
            for name, view in self._vectors.items():
                terms[name] = view if view.type == type else copy_of(view, type, self._context)
            known = self._systems[type] = plans, System(self._context, self._rows, type, **terms)
        return known
