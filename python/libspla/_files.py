"""Matrix Market files."""

import os
from typing import Any

from . import _abi, _conversions, _types
from ._context import Handle, cpu_context
from ._entries import Entries, kept_entries
from ._library import check, created, lib, sized

Path = str | bytes | os.PathLike[Any]


def _encoded(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("the path has a null byte")
    return encoded


def read_entries(path: Path, dtype: Any) -> Entries:
    """As CSR on the host, with a stored triangle mirrored."""
    context = cpu_context()
    options = sized(_abi.spla_read_options)
    if dtype is not None:
        options.type = _types.VALUE_TYPES[_types.matrix_type(dtype, "float64")]
    pointer = created(lib.spla_matrix_read, context.pointer, _encoded(path), options)
    matrix = Handle(context, pointer, lib.spla_matrix_destroy)
    info = sized(_abi.spla_matrix_info)
    check(lib.spla_matrix_get_info(matrix.pointer, info))
    type = next(name for name, number in _types.VALUE_TYPES.items() if number == info.type)
    return _conversions.exported(matrix, (info.rows, info.columns), type, context)


def write_entries(entries: Entries, type: str, path: Path) -> None:
    context = cpu_context()
    matrix = kept_entries(entries, type, context, copy=False).lend(context, type)
    check(lib.spla_matrix_write(matrix.pointer, _encoded(path), None))
