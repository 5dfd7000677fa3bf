"""The library's calls for one operation on a block pattern, made ready to run many times.

A training step repeats the same shapes and strides, and filling the structs takes longer than a
small product. So a launch fills them once, and each run changes only the addresses.

Dense views are (..., features, n), and views of blocks (..., blocks, rows, columns) with packed
blocks. Leading axes broadcast. Each function here takes its views in the order of their addresses.
"""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from . import _abi, _batches
from ._block_pattern import BlockPattern
from ._library import lib, sized
from ._plans import Key, Plans
from ._view import View

_ONE = ctypes.c_double(1)


class Launch:
    def __init__(self, plans: Plans, function: Any, views: Sequence[View | None]) -> None:
        self.calls: list[ctypes.Structure] = []
        self._plans, self._function = plans, function
        self._origins = [view.pointer if view else 0 for view in views]
        # Each pointer in the structs, the operand that it points into, and how far.
        self._slots: list[tuple[ctypes.c_void_p, int, int]] = []
        # For the caller, who so need not work out the result's shape again.
        self.result_shape: tuple[int, ...] = ()

    def follow(self, struct: ctypes.Structure, field: str, operand: int) -> None:
        """Makes a pointer move with an operand."""
        slot = ctypes.c_void_p.from_buffer(struct, getattr(type(struct), field).offset)
        self._slots.append((slot, operand, (slot.value or 0) - self._origins[operand]))

    def add(self, call: ctypes.Structure, **operands: _abi.spla_dense | None) -> None:
        for operand, (field, dense) in enumerate(operands.items()):
            if dense is not None:
                setattr(call, field, ctypes.pointer(dense))
                self.follow(dense, "data", operand)
        self.calls.append(call)

    def run(self, addresses: Sequence[int], stream: int) -> None:
        self._plans.context.require_usable()
        for slot, operand, offset in self._slots:
            slot.value = addresses[operand] + offset
        for call in self.calls:
            self._plans.run(self._function, call, stream)


def _entries(blocks: View) -> View:
    return blocks.flattened(3).as_column()


def _one_by_one(batch: tuple[int, ...], *views: View) -> Iterator[list[View]]:
    """The views at each position of the axes along which `batch` is longer than one."""

    def at(position: tuple[int, ...], view: View) -> View:
        pointer, shape = view.pointer, list(view.shape)
        for axis in range(-min(len(batch), len(shape) - 2), 0):
            if batch[axis] > 1 and shape[axis - 2] > 1:
                pointer += position[axis] * view.strides[axis - 2]
                shape[axis - 2] = 1
        return view._replace(pointer=pointer, shape=tuple(shape))

    for position in np.ndindex(*batch):
        yield [at(position, view) for view in views]


def multiply(
    pattern: BlockPattern, x: View, values: View, gate: View | None, out: View, transposed: bool
) -> Launch:
    """out = A x, or with the transpose of A."""
    key = Key(out.type, transposed, role="gated" if gate else "external")
    plans = pattern.plans_for(key, out.shape[-1], out)
    launch = Launch(plans, lib.spla_multiply, (x, values, gate, out))
    for dense in _batches.calls(x, _entries(values), out):
        gates = gate.as_column().as_dense() if gate else None
        launch.add(sized(_abi.spla_product), x=dense[0], values=dense[1], gate=gates, y=dense[2])
    return launch


def sample(
    pattern: BlockPattern,
    left: View,
    right: View,
    gate: View | None,
    out: View,
    accumulate: bool = False,
) -> Launch:
    """out (+)= left times the transpose of right. An `out` with no batches gets the sum of all."""
    plans = pattern.plans_for(Key(out.type, role="sampled"), left.shape[-1], out)
    launch = Launch(plans, lib.spla_multiply_sampled, (left, right, gate, out))
    summed = left.shape[:-2] if len(out.shape) == 3 else ()
    for factors in _one_by_one(summed, left, right.transposed()):
        for dense in _batches.calls(*factors, _entries(out)):
            call = sized(_abi.spla_sampled_product, scalar_type=_abi.SPLA_TYPE_F64)
            call.beta = ctypes.addressof(_ONE) if accumulate else None
            gates = gate.as_column().as_dense() if gate else None
            launch.add(call, left=dense[0], right=dense[1], gate=gates, y=dense[2])
        accumulate = True
    return launch


def softmax(
    pattern: BlockPattern,
    x: View,
    gradient: View | None,
    mask: View | None,
    out: View,
    scale: float,
    causal: bool,
) -> Launch:
    """The softmax of x; or, where x is that, its gradient. `mask` is (..., packed bytes)."""
    plans = pattern.plans_for(Key(out.type, role="softmax"), 1, out)
    function = lib.spla_softmax_gradient if gradient else lib.spla_softmax
    launch = Launch(plans, function, (x, gradient, mask, out))
    views = [_entries(view) for view in (x, gradient or x, out)]
    # A call takes one mask.
    masks = [mask.as_column()] if mask else []
    for parts in _one_by_one(mask.shape[:-1] if mask else (), *views, *masks):
        for dense in _batches.calls(*parts[:3]):
            call = sized(_abi.spla_softmax_operands, scale=scale)
            call.flags = _abi.SPLA_SOFTMAX_CAUSAL if causal else 0
            launch.add(
                call, x=dense[0], gradient=dense[1] if gradient else None, mask=None, out=dense[2]
            )
            if mask:
                call.mask = parts[3].pointer
                launch.follow(call, "mask", 2)
    return launch
