"""The matrix that users hold."""

import operator
from typing import Any

import numpy as np

from . import _conversions, _files, _operands, _pickling, _scaling, _types
from ._entries import Entries, checked_block
from ._kinds import KNOWN
from ._memory import host_copy
from ._multiply import Product
from ._plans import Key, Plans
from ._store import Store
from ._types import HostArray
from ._view import host_view

_PLAIN_REALS = {float, int, np.float32, np.float64}


class Matrix:
    """A sparse matrix as a linear operator. Make one with matrix, csr, csc, coo, bsr or read."""

    __module__ = "libspla"
    __array_ufunc__ = None  # so that NumPy and CuPy leave x @ A to us
    ndim = 2

    def __init__(self, store: Store, transposed: bool = False, conjugated: bool = False) -> None:
        if not isinstance(store, Store):
            raise TypeError("make a Matrix with libspla.matrix, csr, csc, coo, bsr or read")
        self._store = store
        self._transposed = transposed
        self._conjugated = conjugated  # even of a real matrix, for external values may be complex
        self._key = Key(store.type, transposed, conjugated and _types.is_complex(store.type))

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self._store.shape
        return (columns, rows) if self._transposed else (rows, columns)

    @property
    def nnz(self) -> int:
        """The entries as given, with duplicates and stored zeros. Blocks count in full."""
        return self._store.nnz

    @property
    def block(self) -> tuple[int, int] | None:
        """The rows and columns of each block, if the matrix is made of blocks."""
        block = self._store.block
        return block[::-1] if block and self._transposed else block

    @property
    def dtype(self) -> Any:
        return _types.public_dtype(self._store.type)

    @property
    def device(self) -> str:
        return self._store.context.name

    @property
    def format(self) -> str:
        """What was asked for and, once the product is planned, what was chosen."""
        planned = self._store.plans_like(self._key)
        return planned[0].format if planned else self._store.format

    @property
    def nbytes(self) -> int:
        """The arrays and all plans so far, which every view of the matrix shares."""
        return self._store.nbytes

    def __repr__(self) -> str:
        rows, columns = self.shape
        blocks = " in {}x{} blocks".format(*self.block) if self.block else ""
        return (
            f"<libspla.Matrix {rows}x{columns}, {self.nnz} entries{blocks}, {self._store.type}, "
            f"device {self.device}, format {self.format}>"
        )

    def transpose(self) -> "Matrix":
        return Matrix(self._store, not self._transposed, self._conjugated)

    def conj(self) -> "Matrix":
        return Matrix(self._store, self._transposed, not self._conjugated)

    @property
    def T(self) -> "Matrix":
        return self.transpose()

    @property
    def H(self) -> "Matrix":
        return Matrix(self._store, not self._transposed, not self._conjugated)

    def matmul(
        self,
        x: Any,
        out: Any = None,
        alpha: complex = 1.0,
        beta: complex = 0.0,
        values: Any = None,
    ) -> Any:
        """alpha A x + beta out, on x's current stream. Returns out, or a new array.

        `values` stand in for the matrix's own, in the order of update_values. Their axes before
        the last, and x's before the last two, are batches that broadcast as in numpy.matmul.
        """
        plans = self._store.plans.get(self._key)
        kind = KNOWN.get(type(x))
        if (
            plans is not None
            and kind is not None
            and values is None
            and type(alpha) in _PLAIN_REALS
            and type(beta) in _PLAIN_REALS
            and (out is not None or not beta)
        ):
            result = kind.multiply_vector(plans, x, out, alpha, beta)  # type: ignore[arg-type]
            if result is not None:
                return result
        return self._multiply(x, out, alpha, beta, values, from_left=False)

    __matmul__ = dot = matvec = matmat = matmul

    def rmatmul(
        self,
        x: Any,
        out: Any = None,
        alpha: complex = 1.0,
        beta: complex = 0.0,
        values: Any = None,
    ) -> Any:
        """alpha x A + beta out; otherwise as matmul."""
        if type(x) in KNOWN and x.ndim == 1 and x.shape[0] == self.shape[0]:
            return self.T.matmul(x, out, alpha, beta, values)
        return self.T._multiply(x, out, alpha, beta, values, from_left=True)

    __rmatmul__ = rmatmul

    def _key_for(self, external: bool) -> Key:
        if not external:
            return self._key
        return Key(self._store.type, self._transposed, self._conjugated, "external")

    def _plans_in(self, type: str) -> Plans:
        """For one vector of this type."""
        return self._store.plans_for(self._key.in_type(type))

    def _multiply(
        self, x: Any, out: Any, alpha: complex, beta: complex, values: Any, from_left: bool
    ) -> Any:
        product = Product(self._store, self._key_for(values is not None), alpha, beta, from_left)
        if values is None:
            return product.compute(out, x=x)
        return product.compute(out, x=x, values=values)

    def rmatvec(self, x: Any) -> Any:
        """A.H @ x, as SciPy's solvers mean it."""
        return self.H.matmul(x)

    rmatmat = rmatvec

    def prepare(
        self,
        transpose: bool = False,
        columns: int = 1,
        *,
        order: str = "C",
        product: str = "own",
        dtype: Any = None,
    ) -> "Matrix":
        """Plans now for A @ x, or A.T @ x, where x has about this many columns.

        X @ A is computed as A.T @ X.T. So for an X in C order, call
        prepare(transpose=True, columns=len(X), order="F").

        order    of x: "C", row-major, or "F", column-major
        product  "own", with the matrix's values; "external", with `values`; or "sampled", for sddmm
        dtype    the result's; by default the matrix's
        """
        if transpose not in (False, True):
            raise TypeError(f"transpose is {transpose!r}; pass a bool, and a width as columns=")
        if not 1 <= operator.index(columns) < 2**63:
            raise ValueError(f"columns is {columns}, but must be at least 1")
        if order not in ("C", "F"):
            raise ValueError(f'order is {order!r}; use "C" or "F"')
        view = self.T if transpose else self
        keys = {
            "own": view._key,
            "external": view._key_for(external=True),
            "sampled": Key(self._store.type, role="sampled"),
        }
        if product not in keys:
            raise ValueError(f"product is {product!r}; use one of {', '.join(keys)}")
        type = self._store.type if dtype is None else _types.matrix_type(dtype, "float32")
        if product == "own" and _types.promote(self._store.type, type) != type:
            raise TypeError(
                f"a {self._store.type} matrix gives no {type} result; use a wider dtype"
            )
        self._store.plans_for(keys[product].in_type(type), 0, operator.index(columns), order == "F")
        return self

    def update_values(self, values: Any) -> None:
        """Replaces the values, for every view of the matrix.

        Their order is that of to_scipy().data, except that partial blocks count in full.
        """
        store = self._store
        if self._key.conjugated:
            raise ValueError("this is a conjugated view; update the matrix that it came from")
        store.context.require_usable()
        view = _operands.values_view(values, store.values_shape, store.type, store.context)
        store.update_values(view)

    def diagonal(self) -> HostArray:
        """A NumPy array, with duplicates summed. Half types become float32."""
        return _scaling.diagonal(self._entries(), self._sum_type, self._store.context)

    def row_norms(self, norm: float = 2) -> HostArray:
        """The 1-, 2- or numpy.inf-norm of each row, as a real NumPy array."""
        return _scaling.line_norms(self._entries(), 0, norm, self._sum_type, self._store.context)

    def column_norms(self, norm: float = 2) -> HostArray:
        """As row_norms."""
        return _scaling.line_norms(self._entries(), 1, norm, self._sum_type, self._store.context)

    def scaled(self, rows: Any = None, columns: Any = None) -> "Matrix":
        """A new matrix, diag(rows) A diag(columns), sorted and with duplicates summed."""
        old = self._store
        entries = _scaling.scaled(self._entries(), rows, columns, old.type, old.context)
        return Matrix(Store(old.context, entries, old.type, old.format, old.allowances))

    def block_jacobi(self, block: int | None = None) -> "Matrix":
        """A preconditioner for cg: the inverses of the diagonal blocks of this many rows.

        By default they are the matrix's own blocks. Half types become float32. A singular block
        raises numpy.linalg.LinAlgError.
        """
        if block is None and self.block is None:
            raise ValueError("the matrix has no blocks; pass their rows, such as a node's unknowns")
        rows, columns = checked_block(self.block if block is None else block)
        if rows != columns:
            raise ValueError(f"the blocks are {rows} x {columns}; pass the side of square ones")
        old, type = self._store, self._sum_type
        entries = _scaling.block_jacobi(self._entries(), rows, type, old.context)
        return Matrix(Store(old.context, entries, type, "auto", old.allowances))

    @property
    def _sum_type(self) -> str:
        return _types.promote(self._store.type, "float32")

    def to_scipy(self) -> Any:
        """A SciPy sparse array with its own copy of the entries. Half types become float32."""
        return _conversions.to_scipy(self._entries(), self._sum_type)

    def to_bsr(self, block: int | tuple[int, int]) -> "Matrix":
        """A new matrix of sorted blocks of this size: those with an entry, filled with zeros."""
        return self._converted(checked_block(block))

    def to_csr(self) -> "Matrix":
        """A new matrix of sorted rows, with duplicates summed. Zeros in blocks stay stored."""
        return self._converted(None)

    def _converted(self, block: tuple[int, int] | None) -> "Matrix":
        old = self._store
        entries = _conversions.to_rows(self._entries(), old.type, old.context, block)
        return Matrix(Store(old.context, entries, old.type, "auto", old.allowances))

    def write(self, path: _files.Path) -> None:
        """Writes a Matrix Market file, gzipped if the path ends in .gz."""
        _files.write_entries(self._entries(), self._store.type, path)

    def __getstate__(self) -> dict[str, Any]:
        return _pickling.state_of(self._store, self._transposed, self._conjugated)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Matrix.__init__(self, *_pickling.restore(state))

    def _entries(self) -> Entries:
        entries = self._store.entries()
        if self._key.conjugated and entries.values:
            entries = entries._replace(values=host_view(host_copy(entries.values).conj()))
        return entries.transposed() if self._transposed else entries
