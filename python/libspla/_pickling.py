"""A matrix's stored form: plain arrays and a version. Every later release must open it."""

import warnings
from typing import Any

from ._context import Context, context_for, cpu_context
from ._entries import Entries, given_entries, kept_entries
from ._library import Error
from ._memory import to_host
from ._plans import Allowances
from ._store import Store

VERSION = 2
# What version 2 added. A matrix that needs none of it is stored as version 1.
_ADDED = {"block": None, "by_column": False, "finite_inputs": False, "tf32": False}


def state_of(store: Store, transposed: bool, conjugated: bool) -> dict[str, Any]:
    entries = store.entries()
    major, minor, values = (
        # Copies, since an update would otherwise reach a pickler that is still at work.
        None if view is None else to_host(view, store.context).copy()
        for view in (entries.major, entries.minor, entries.values)
    )
    added = {"block": entries.block, "by_column": entries.by_column, **store.allowances._asdict()}
    return {
        **({"version": 1} if added == _ADDED else {"version": VERSION, **added}),
        "layout": entries.layout,
        "shape": entries.shape,
        "major": major,
        "minor": minor,
        "values": None if values is None else values.reshape(entries.values_shape),  # bf16 as bits
        "type": store.type,
        "device": store.context.name,
        "format": store.format,
        "updatable": store.updatable,
        "transposed": transposed,
        "conjugated": conjugated,
    }


def _context(device: str) -> Context:
    """The same device, or any GPU, or else the CPU."""
    for name in (device, "cuda"):
        try:
            return context_for(name, None)
        except Error as error:
            reason = error
    warnings.warn(
        f"a matrix from {device} is now on the CPU: {reason}", RuntimeWarning, stacklevel=4
    )
    return cpu_context()


def _entries(state: dict[str, Any]) -> Entries:
    entries = given_entries(
        *(
            state[key]
            for key in ("layout", "major", "minor", "values", "shape", "block", "by_column")
        )
    )
    if entries.values and entries.values.type == "uint16":
        return entries._replace(values=entries.values._replace(type="bfloat16"))
    return entries


def require_version(state: dict[str, Any], newest: int) -> None:
    if state.get("version") not in range(1, newest + 1):
        raise ValueError(
            f"the pickle has version {state.get('version')}, but this libspla reads up to "
            f"{newest}; upgrade libspla"
        )


def restore(state: dict[str, Any]) -> tuple[Store, bool, bool]:
    require_version(state, VERSION)
    state = {**_ADDED, **state}
    context, type = _context(state["device"]), state["type"]
    format = "auto" if state["format"] == "vendor" and context.gpu is None else state["format"]
    entries = kept_entries(_entries(state), type, context, copy=True)
    store = Store(context, entries, type, format, Allowances(state["finite_inputs"], state["tf32"]))
    if state["updatable"]:
        store.make_updatable()
    return store, state["transposed"], state["conjugated"]
