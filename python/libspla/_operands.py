"""Checks dense arguments, and brings them into a form that the library takes."""

import math
from typing import Any, NamedTuple

import numpy as np

from . import _types
from ._context import Context, cpu_context
from ._kinds import Kind, kind_of
from ._memory import copy_of
from ._view import View, as_numpy


class Operand(NamedTuple):
    """A dense input of a product."""

    name: str
    kind: Kind
    array: Any
    view: View

    def usable_as(self, type: str, context: Context) -> View:
        if self.view.type == type and self.view.is_regular():
            return self.view
        return packed(self.kind, self.array, self.view, type, context)


def read(array: Any, name: str, context: Context) -> Operand:
    kind = kind_of(array)
    kind.refuse_gradients(array, name)
    array = kind.readable(array, name)
    return Operand(name, kind, array, kind.view(array, name, context.gpu))


def scalar(number: Any, what: str) -> complex:
    """A float unless its type is complex."""
    try:
        if isinstance(number, str | bytes) or getattr(number, "ndim", 0) != 0:
            raise TypeError
        is_complex = isinstance(number, complex) or "complex" in str(getattr(number, "dtype", ""))
        return complex(number) if is_complex else float(number)
    except TypeError:
        raise TypeError(f"{what} must be a number, not {type(number).__name__}") from None


def require_device(view: View, context: Context, what: str) -> None:
    if view.gpu != context.gpu:
        raise ValueError(
            f"{what} is on the device {view.device} but the matrix is on {context.name}; "
            f'move it, or make the matrix with device="{view.device}"'
        )


def require_beside(first: Operand, view: View, what: str) -> None:
    if view.gpu != first.view.gpu:
        raise ValueError(
            f"{what} is on the device {view.device} but {first.name} is on {first.view.device}"
        )


def packed(kind: Kind, array: Any, view: View, type: str, context: Context) -> View:
    """A packed view of that type, in the same memory space. It is a copy only if need be."""
    if view.type == type and view.is_packed():
        return view
    converted = kind.packed(array, type)
    if converted is not None:
        view = kind.view(converted, "the converted array", context.gpu)
        if view.is_packed():
            return view
    return copy_of(view, type, cpu_context() if view.gpu is None else context)


def need_waiting(sources: list[View], target: View) -> bool:
    """Whether no one stream of a GPU orders all work on these arrays."""
    return any(view.needs_wait or view.stream != target.stream for view in (*sources, target))


def writable_view(out: Any, gpu: int | None) -> View:
    kind = kind_of(out)
    kind.refuse_gradients(out, "out")
    kind.require_writable(out)
    view = kind.view(out, "out", gpu)
    if view.read_only:
        raise ValueError("out is read-only")
    return view


def output_view(out: Any, first: Operand, shape: tuple[int, ...], type: str) -> View:
    view = writable_view(out, first.view.gpu)
    if view.shape != shape:
        raise ValueError(f"out has the shape {view.shape} but the result has {shape}")
    if view.type != type:
        raise TypeError(f"out has the dtype {view.type} but the result has {type}")
    require_beside(first, view, "out")
    axes = zip(shape, view.strides, strict=True)
    if 0 not in shape and any(count > 1 and stride == 0 for count, stride in axes):
        raise ValueError("out has a stride of zero, so its elements overlap")
    if view.gpu is not None and not view.is_regular():
        raise ValueError("out is unaligned, or its strides are not whole elements")
    return view


def values_view(values: Any, shape: tuple[int, ...], type: str, context: Context) -> View:
    """New values for a matrix, as a vector. They come as one, or in this shape."""
    count = math.prod(shape)
    kind = kind_of(values)
    array = kind.readable(values, "values")
    view = kind.view(array, "values", context.gpu)
    if view.shape not in ((count,), shape):
        blocks = f", as {shape}" if len(shape) > 1 else ""
        raise ValueError(
            f"values has the shape {view.shape} but the matrix has {count} entries{blocks}"
        )
    if view.gpu is not None:
        require_device(view, context, "values")
    _types.require_convertible(view.type, type, "values")
    return packed(kind, array, view, type, context).flattened(len(view.shape))


def refuse_overlap(operands: list[Operand], out: View) -> None:
    """The library does so itself, but sees no host array that is copied, and one batch axis."""
    for name, _, _, view in operands:
        library_sees_all = view.gpu is not None and len(out.shape) == 1
        if not library_sees_all and np.shares_memory(as_numpy(view), as_numpy(out)):
            raise ValueError(f"{name} and out overlap; give the result an array of its own")
