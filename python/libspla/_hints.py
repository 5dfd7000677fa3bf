"""Sorts dense operands into the few classes that repay a plan of their own.

A plan is tuned for its class and never for the operand that came first, so that the bits of a
result do not depend on earlier calls.
"""

from collections.abc import Iterable

from . import _types
from ._plans import Key

# The most bytes in a row of x, for each class but the last, which is tuned for _WIDE.
_ROW_BYTES = (16, 32, 64, 128)
_WIDE = 4096
_SEVERAL = 2  # for plans that only tell one column from more
# The same for blocks, in columns: tensor cores take narrow tiles for few, and merge for many.
_BLOCK_COLUMNS = (1, 64, 128, 512)


def block_class(columns: int) -> int:
    """The width that a plan of blocks is tuned for. The order of x plays no part."""
    return next((most for most in _BLOCK_COLUMNS if columns <= most), _WIDE)


def tuned_key(key: Key, columns: int, column_major: bool, format: str, on_gpu: bool) -> Key:
    """The key of the plan for this x, where `key` is that of the plan for a vector."""
    if format == "bsr" and on_gpu:
        return key.tuned_for(block_class(columns))
    if columns <= 1 or format == "vendor" or key.role == "sampled":
        return key
    if not on_gpu:
        return key.tuned_for(_SEVERAL) if format == "auto" else key
    element_bytes = _types.storage_dtype(key.type).itemsize
    row_bytes = next((most for most in _ROW_BYTES if columns * element_bytes <= most), _WIDE)
    if not column_major and row_bytes != _WIDE and format in ("csr", "coo"):
        return key.tuned_for(_SEVERAL) if format == "coo" else key
    return key.tuned_for(row_bytes // element_bytes, column_major)


def nearest_first(wanted: Key, keys: Iterable[Key]) -> list[Key]:
    """Those of `keys` that compute the same product as `wanted`."""

    def distance(key: Key) -> tuple[bool, bool, float, int]:
        ratio = max(key.columns / wanted.columns, wanted.columns / key.columns)
        differs_in_rank = (key.columns > 1) != (wanted.columns > 1)
        return differs_in_rank, key.column_major != wanted.column_major, ratio, key.columns

    product = wanted.tuned_for(1)
    return sorted((key for key in keys if key.tuned_for(1) == product), key=distance)
