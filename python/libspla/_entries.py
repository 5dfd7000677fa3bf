"""A matrix's arrays. The package owns them, and the library's matrices only borrow them."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from . import _abi, _types
from ._context import Context, Handle, cpu_context
from ._kinds import kind_of
from ._library import created, lib, sized
from ._memory import copy_of, host_copy
from ._types import HostArray
from ._view import View, host_view

_LARGEST_SIDE = 2**31 - 1
# For each layout: the names of its two index arrays, as users and as spla_sparse know them.
_NAMES = {"csr": ("offsets", "columns"), "csc": ("offsets", "rows"), "coo": ("rows", "columns")}
_FIELDS = {"offsets": "offsets", "rows": "row_indices", "columns": "column_indices"}


class Entries(NamedTuple):
    """With a `block`, the offsets and indices count blocks, and the values hold whole ones."""

    layout: str
    shape: tuple[int, int]
    major: View  # offsets, or COO's rows
    minor: View
    values: View | None  # None: ones
    block: tuple[int, int] | None = None
    by_column: bool = False  # the order inside a block

    @property
    def values_shape(self) -> tuple[int, ...]:
        return (*self.minor.shape, *(self.block or ())[:: -1 if self.by_column else 1])

    @property
    def nnz(self) -> int:
        return math.prod(self.values_shape)

    @property
    def nbytes(self) -> int:
        return sum(view.nbytes for view in (self.major, self.minor, self.values) if view)

    def transposed(self) -> "Entries":
        turned = self._replace(shape=self.shape[::-1])
        if self.block:
            turned = turned._replace(block=self.block[::-1], by_column=not self.by_column)
        if self.layout == "coo":
            return turned._replace(major=self.minor, minor=self.major)
        return turned._replace(layout="csc" if self.layout == "csr" else "csr")

    def coordinates(self) -> tuple[HostArray, HostArray]:
        """The row and column of each entry or block, on the host."""
        major, minor = host_copy(self.major), host_copy(self.minor)
        if self.layout != "coo":
            major = np.repeat(np.arange(len(major) - 1, dtype=minor.dtype), np.diff(major))
        return (minor, major) if self.layout == "csc" else (major, minor)

    def lend(self, context: Context, type: str, validate: bool = False) -> Handle:
        """A matrix of the library's. The arrays must be packed, and all in one memory."""
        if self.block and self.layout == "csc":  # The library takes such blocks as coordinates.
            home = cpu_context() if self.minor.gpu is None else context
            columns = copy_of(host_view(self.coordinates()[1]), self.minor.type, home)
            return self._replace(layout="coo", major=self.minor, minor=columns).lend(context, type)
        sparse = sized(
            _abi.spla_sparse,
            flags=_abi.SPLA_SPARSE_BORROW | (0 if validate else _abi.SPLA_SPARSE_TRUSTED),
            rows=self.shape[0],
            columns=self.shape[1],
            entries=self.minor.shape[0],
            values=self.values.pointer if self.values else None,
            type=_types.VALUE_TYPES[type],
            offset_type=_types.INDEX_TYPES[self.major.type],
            index_type=_types.INDEX_TYPES[self.minor.type],
            memory=_abi.SPLA_MEMORY_HOST if self.minor.gpu is None else _abi.SPLA_MEMORY_DEFAULT,
        )
        for name, view in zip(_NAMES[self.layout], (self.major, self.minor), strict=True):
            setattr(sparse, _FIELDS[name], view.pointer)
        if self.block:
            sparse.block_rows, sparse.block_columns = self.block
            sparse.flags |= _abi.SPLA_SPARSE_BLOCKS_BY_COLUMN if self.by_column else 0
        create = getattr(lib, f"spla_matrix_from_{'bsr' if self.block else self.layout}")
        pointer = created(create, context.pointer, sparse, context.stream)
        return Handle(context, pointer, lib.spla_matrix_destroy, needs=self)


def any_view(array: Any, what: str) -> View:
    kind = kind_of(array)
    return kind.view(kind.readable(array, what), what)


def _vector_view(array: Any, what: str) -> View:
    view = any_view(array, what)
    if len(view.shape) != 1:
        raise ValueError(f"{what} must have one dimension, but has the shape {view.shape}")
    return view


def checked_shape(shape: Any) -> tuple[int, int]:
    try:
        sides = tuple(map(operator.index, shape))
    except TypeError:
        raise TypeError(f"shape must be a pair of integers, not {shape!r}") from None
    if len(sides) != 2 or not all(0 <= side <= _LARGEST_SIDE for side in sides):
        raise ValueError(f"shape is {sides}; it needs two sides, each from 0 to 2**31 - 1")
    return sides[0], sides[1]


def checked_block(block: Any, what: str = "block") -> tuple[int, int]:
    """From one side of a square, or both sides."""
    try:
        sides = tuple(map(operator.index, block if np.ndim(block) else (block, block)))
    except TypeError:
        raise TypeError(f"{what} must be an integer or a pair of them, not {block!r}") from None
    if len(sides) != 2 or not all(1 <= side <= _LARGEST_SIDE for side in sides):
        raise ValueError(f"{what} is {block}; it needs two sides, each from 1 to 2**31 - 1")
    return sides[0], sides[1]


def in_blocks(shape: tuple[int, int], block: tuple[int, int]) -> tuple[int, int]:
    """Partial blocks at the edges count."""
    return -(-shape[0] // block[0]), -(-shape[1] // block[1])


def given_entries(
    layout: str,
    major: Any,
    minor: Any,
    values: Any,
    shape: Any,
    block: Any = None,
    by_column: bool = False,
) -> Entries:
    """Views of the caller's arrays, with their lengths checked."""
    names = _NAMES[layout]
    entries = Entries(
        layout,
        checked_shape(shape),
        _vector_view(major, names[0]),
        _vector_view(minor, names[1]),
        None if values is None else (_vector_view if block is None else any_view)(values, "values"),
        None if block is None else checked_block(block),
        by_column,
    )
    for name, view in zip(names, (entries.major, entries.minor), strict=True):
        # NumPy takes an empty list for floats.
        if view.type not in _types.INTEGERS and view.shape != (0,):
            raise TypeError(f"{name} must hold integers, not {view.type}")
    lines = in_blocks(entries.shape, entries.block or (1, 1))[layout == "csc"]
    wanted = entries.minor.shape[0] if layout == "coo" else lines + 1
    if entries.major.shape != (wanted,):
        raise ValueError(f"{names[0]} has {entries.major.shape[0]} elements, but needs {wanted}")
    if entries.values and entries.values.shape != entries.values_shape:
        if entries.block:
            raise ValueError(
                f"values has the shape {entries.values.shape}, but needs {entries.values_shape}: "
                f"a block for each element of {names[1]}"
            )
        raise ValueError(
            f"values has {entries.values.shape[0]} elements, but {names[1]} has {entries.nnz}"
        )
    return entries


def given_blocks(
    layout: str, major: Any, minor: Any, values: Any, shape: Any, block: Any = None
) -> Entries:
    """The same for blocks, whose size the values tell unless there are none."""
    if block is None:
        if values is None:
            raise ValueError("values is None, so give the size of the blocks as block=")
        given = any_view(values, "values").shape
        if len(given) != 3:
            raise ValueError(f"values must be (blocks, rows, columns), but has the shape {given}")
        block = given[1:]
    return given_entries(layout, major, minor, values, shape, block)


def _index_type(*views: View) -> str:
    fits = all(_types.promote(view.type, "int32") == "int32" for view in views)
    return "int32" if fits else "int64"


def kept_entries(given: Entries, type: str, context: Context, copy: bool) -> Entries:
    """Validated arrays that `lend` can use. They stay on the host unless they are on the GPU."""
    views = [view for view in (given.major, given.minor, given.values) if view]
    home = context if any(view.gpu == context.gpu for view in views) else cpu_context()

    def keep(view: View, type: str) -> View:
        if copy or view.gpu != home.gpu or view.type != type or not view.is_packed():
            return copy_of(view, type, home)
        home.synchronize(view.stream)
        return view._replace(stream=home.stream)

    alike = (given.major, given.minor) if given.layout == "coo" else ()
    entries = given._replace(
        major=keep(given.major, _index_type(given.major, *alike)),
        minor=keep(given.minor, _index_type(given.minor, *alike)),
        values=given.values and keep(given.values, type).flattened(len(given.values.shape)),
    )
    # `lend` has to trust the offsets of block columns, but not those of the transpose's rows.
    is_bsc = entries.block and entries.layout == "csc"
    (entries.transposed() if is_bsc else entries).lend(context, type, validate=True)
    return entries
