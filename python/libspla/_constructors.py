"""The ways to make a Matrix."""

from typing import Any

from . import _files, _types
from ._context import context_for
from ._entries import Entries, given_blocks, given_entries, kept_entries
from ._library import check, lib
from ._matrix import Matrix
from ._plans import FORMATS, Allowances
from ._sparse_input import entries_of
from ._store import Store


def _make(
    given: Entries,
    device: Any,
    format: str,
    dtype: Any,
    copy: bool,
    updatable: bool,
    finite_inputs: bool = False,
    tf32: bool = False,
) -> Matrix:
    if format not in FORMATS:
        raise ValueError(f"format is {format!r}; use one of {', '.join(FORMATS)}")
    if format == "bsr" and not given.block:
        raise ValueError('format is "bsr", but the matrix has no blocks; make it, then use to_bsr')
    type = _types.matrix_type(dtype, given.values.type if given.values else "float64")
    gpus = [view.gpu for view in (given.values, given.major, given.minor) if view]
    context = context_for(device, next((gpu for gpu in gpus if gpu is not None), None))
    check(lib.spla_check_support(context.pointer, FORMATS[format], _types.VALUE_TYPES[type]))
    allowances = Allowances(bool(finite_inputs), bool(tf32))
    store = Store(context, kept_entries(given, type, context, copy), type, format, allowances)
    if updatable:
        store.make_updatable()
    return Matrix(store)


def matrix(
    source: Any,
    device: Any = None,
    format: str = "auto",
    *,
    dtype: Any = None,
    copy: bool = True,
    updatable: bool = False,
    finite_inputs: bool = False,
    tf32: bool = False,
) -> Matrix:
    """A matrix from a SciPy, CuPy or torch sparse matrix, or from another Matrix.

    device     None (where the source lives), "cpu", "cuda", "cuda:N" or "auto"
    format     "auto", "csr", "coo", "packeted", "vendor" or, for a matrix of blocks, "bsr"
    dtype      by default the values' own; integers and booleans become floats
    copy       False uses the source's arrays in place; leave them unchanged then
    updatable  True makes even the first update_values quick

    A matrix of blocks may also be allowed two things for speed:

    finite_inputs  promises no Inf or NaN in x, so that absent blocks may be multiplied as zeros
    tf32           lets float32 factors be rounded to 11 bits, for tensor cores
    """
    if not isinstance(source, Matrix):
        return _make(
            entries_of(source), device, format, dtype, copy, updatable, finite_inputs, tf32
        )
    device = source.device if device is None else device
    dtype = source.dtype if dtype is None else dtype
    # Always a copy: the source may be updated later.
    return _make(source._entries(), device, format, dtype, True, updatable, finite_inputs, tf32)


def csr(
    offsets: Any,
    columns: Any,
    values: Any,
    shape: tuple[int, int],
    device: Any = None,
    format: str = "auto",
    *,
    dtype: Any = None,
    copy: bool = True,
    updatable: bool = False,
) -> Matrix:
    """A matrix from compressed rows. Values of None are ones. See `matrix` for the rest."""
    given = given_entries("csr", offsets, columns, values, shape)
    return _make(given, device, format, dtype, copy, updatable)


def csc(
    offsets: Any,
    rows: Any,
    values: Any,
    shape: tuple[int, int],
    device: Any = None,
    format: str = "auto",
    *,
    dtype: Any = None,
    copy: bool = True,
    updatable: bool = False,
) -> Matrix:
    """A matrix from compressed columns. Values of None are ones. See `matrix` for the rest."""
    given = given_entries("csc", offsets, rows, values, shape)
    return _make(given, device, format, dtype, copy, updatable)


def coo(
    rows: Any,
    columns: Any,
    values: Any,
    shape: tuple[int, int],
    device: Any = None,
    format: str = "auto",
    *,
    dtype: Any = None,
    copy: bool = True,
    updatable: bool = False,
) -> Matrix:
    """A matrix from coordinates. Values of None are ones. See `matrix` for the rest."""
    given = given_entries("coo", rows, columns, values, shape)
    return _make(given, device, format, dtype, copy, updatable)


def bsr(
    offsets: Any,
    columns: Any,
    values: Any,
    shape: tuple[int, int],
    device: Any = None,
    format: str = "auto",
    *,
    block: int | tuple[int, int] | None = None,
    dtype: Any = None,
    copy: bool = True,
    updatable: bool = False,
    finite_inputs: bool = False,
    tf32: bool = False,
) -> Matrix:
    """A matrix from compressed rows of dense blocks. See `matrix` for the rest.

    `values` is (blocks, rows, columns); or None, for blocks of ones of the size `block`. `shape`
    counts elements, and what an edge block holds beyond it is ignored.
    """
    given = given_blocks("csr", offsets, columns, values, shape, block)
    return _make(given, device, format, dtype, copy, updatable, finite_inputs, tf32)


def read(
    path: _files.Path,
    device: Any = None,
    format: str = "auto",
    *,
    dtype: Any = None,
    updatable: bool = False,
) -> Matrix:
    """A matrix from a Matrix Market file, plain or gzipped. See `matrix` for the rest."""
    return _make(_files.read_entries(path, dtype), device, format, None, False, updatable)
