"""Where a layer's blocks are, and the plans for them on every device that it has met."""

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _driver
from ._context import Context, context_for
from ._entries import Entries, any_view, checked_block, checked_shape, in_blocks
from ._hints import block_class
from ._memory import to_host
from ._pickling import require_version
from ._planning import make_plans
from ._plans import Allowances, Key, Plans
from ._types import HostArray
from ._view import View, host_view

if TYPE_CHECKING:
    from ._launches import Launch

_MOST_LAUNCHES = 512  # They are quick to make again, and sizes may vary without end.


def read_layout(layout: Any, axes: tuple[int, ...] = (2,)) -> HostArray:
    """A boolean copy on the host of any dense array."""
    view = any_view(layout, "layout")
    if len(view.shape) not in axes:
        raise ValueError(
            f"layout has the shape {view.shape}, but needs {' or '.join(map(str, axes))} axes, "
            "with an element for each block"
        )
    stored: HostArray = np.ascontiguousarray(to_host(view) != 0)
    return stored


def covered_shape(
    layout: HostArray, block: tuple[int, int], shape: Any, what: str = "shape"
) -> tuple[int, int]:
    """The shape in elements. By default the blocks at the edges are whole."""
    rows, columns = layout.shape[-2:]
    sides = checked_shape((rows * block[0], columns * block[1]) if shape is None else shape)
    if in_blocks(sides, block) != (rows, columns):
        raise ValueError(
            f"{what} is {sides}, which is {in_blocks(sides, block)} blocks of {block}, but layout "
            f"has {(rows, columns)}"
        )
    return sides


class BlockPattern:
    """Block k is at the block row rows[k] and the block column columns[k]. It never changes."""

    def __init__(
        self,
        rows: HostArray,
        columns: HostArray,
        block: tuple[int, int],
        shape: tuple[int, int],
        allowances: Allowances,
    ) -> None:
        self.rows, self.columns = rows.astype(np.int32), columns.astype(np.int32)
        self.rows.flags.writeable = self.columns.flags.writeable = False
        self.block, self.shape, self.allowances = block, checked_shape(shape), allowances
        self.values_shape = (len(rows), *block)
        self._contexts: dict[int | None, Context] = {}
        self._plans: dict[tuple[int | None, Key], Plans] = {}
        self._launches: dict[Hashable, Launch] = {}

    @classmethod
    def of_layout(
        cls, layout: HostArray, block_size: Any, shape: Any, allowances: Allowances
    ) -> "BlockPattern":
        """With the blocks in the order of the layout's rows."""
        block, (rows, columns) = checked_block(block_size, "block_size"), layout.nonzero()
        return cls(rows, columns, block, covered_shape(layout, block, shape), allowances)

    def __getstate__(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("rows", "columns", "block", "shape")}
        return {"version": 1, **fields, **self.allowances._asdict()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_version(state, 1)
        allowances = Allowances(state["finite_inputs"], state["tf32"])
        rows, columns = state["rows"], state["columns"]
        BlockPattern.__init__(self, rows, columns, state["block"], state["shape"], allowances)

    def context_on(self, gpu: int | None) -> Context:
        return self._contexts.get(gpu) or self._contexts.setdefault(gpu, context_for(None, gpu))

    def plans_for(self, key: Key, columns: int, operand: View) -> Plans:
        """On the operand's device. Threads that race to plan all get the same one."""
        place = operand.gpu, key.tuned_for(block_class(columns))
        if place in self._plans:
            return self._plans[place]
        if operand.gpu is not None and _driver.capture_id(operand.stream) is not None:
            raise ValueError(
                "this product is not planned yet, and a CUDA graph is being captured; run it once "
                "before the capture, with the same sizes and types"
            )
        context = self.context_on(operand.gpu)
        context.require_usable()
        indices = host_view(self.rows), host_view(self.columns)
        entries = Entries("coo", self.shape, *indices, None, self.block)
        plans = make_plans(context, entries, place[1], "bsr", self.allowances)
        return self._plans.setdefault(place, plans)

    # A launch is changed as it runs, so each thread has its own.
    def recall(self, signature: Hashable) -> "Launch | None":
        return self._launches.get((threading.get_ident(), signature))

    def remember(self, signature: Hashable, launch: "Launch") -> None:
        if len(self._launches) >= _MOST_LAUNCHES:
            self._launches.clear()
        self._launches[threading.get_ident(), signature] = launch
