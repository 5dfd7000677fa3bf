"""A matrix's entries in another layout."""

import ctypes
import math
from typing import Any

import numpy as np

from . import _abi, _types
from ._context import Context, Handle, cpu_context
from ._entries import Entries, in_blocks, kept_entries
from ._library import check, lib, sized
from ._memory import allocate, host_copy


def exported(
    matrix: Handle,
    shape: tuple[int, int],
    type: str,
    context: Context,
    block: tuple[int, int] | None = None,
) -> Entries:
    """A matrix of `context`'s as sorted and summed CSR, or BSR, where that computes."""
    counted = ctypes.c_int64()
    if block:
        check(lib.spla_matrix_count_blocks(matrix.pointer, *block, context.stream, counted))
    else:
        check(lib.spla_matrix_count_exported(matrix.pointer, context.stream, counted))
    count, sides = counted.value, block or (1, 1)

    offset_type = "int32" if count < 2**31 else "int64"
    offsets = allocate(context, (in_blocks(shape, sides)[0] + 1,), offset_type)
    columns = allocate(context, (count,), "int32")
    values = allocate(context, (count * math.prod(sides),), type)
    buffers = sized(
        _abi.spla_sparse_buffers,
        capacity=count,
        offsets=offsets.pointer,
        column_indices=columns.pointer,
        values=values.pointer,
        offset_type=_types.INDEX_TYPES[offset_type],
    )
    buffers.block_rows, buffers.block_columns = block or (0, 0)
    export = lib.spla_matrix_to_bsr if block else lib.spla_matrix_to_csr
    check(export(matrix.pointer, buffers, context.stream))
    return Entries("csr", shape, offsets, columns, values, block)


def to_rows(
    entries: Entries, type: str, context: Context, block: tuple[int, int] | None
) -> Entries:
    """New arrays, in the memory that the old ones are in."""
    entries = kept_entries(entries, type, context, copy=False)
    home = cpu_context() if entries.minor.gpu is None else context
    return exported(entries.lend(home, type), entries.shape, type, home, block)


def to_scipy(entries: Entries, type: str) -> Any:
    """The values keep their order. Blocks become COO where SciPy's BSR would not allow that."""
    from scipy import sparse

    shape, block = entries.shape, entries.block
    values = host_copy(entries.values, type) if entries.values else np.ones(entries.nnz, type)
    values = values.reshape(entries.values_shape)
    if block is None and entries.layout == "coo":
        return sparse.coo_array((values, entries.coordinates()), shape=shape)
    is_whole = block is None or not (shape[0] % block[0] or shape[1] % block[1])
    if block is None or (entries.layout == "csr" and not entries.by_column and is_whole):
        arrays = values, host_copy(entries.minor), host_copy(entries.major)
        return getattr(sparse, f"{'bsr' if block else entries.layout}_array")(arrays, shape=shape)

    within = np.indices(values.shape[1:])[:: -1 if entries.by_column else 1]
    rows, columns = (
        index.astype(np.int64)[:, None, None] * side + offset
        for index, side, offset in zip(entries.coordinates(), block, within, strict=True)
    )
    inside = (rows < shape[0]) & (columns < shape[1])
    return sparse.coo_array((values[inside], (rows[inside], columns[inside])), shape=shape)
