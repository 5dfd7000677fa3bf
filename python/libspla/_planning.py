"""Turns the key of a product into the options of its plan."""

from . import _abi
from ._context import Context
from ._entries import Entries
from ._library import sized
from ._plans import FORMATS, Allowances, Key, Plans

_KINDS = {"sampled": _abi.SPLA_KIND_SAMPLED, "softmax": _abi.SPLA_KIND_SOFTMAX}


def make_plans(
    context: Context,
    entries: Entries,
    key: Key,
    format: str,
    allowances: Allowances,
    updatable: bool = False,
) -> Plans:
    options = sized(_abi.spla_plan_options, dense_columns=key.columns)
    if entries.block and key.role != "softmax":
        options.flags = allowances.flags(key.type)
    if key.column_major:
        options.flags |= _abi.SPLA_OPTION_COLUMN_MAJOR
    if key.role == "gated":
        options.flags |= _abi.SPLA_OPTION_GATED
    if key.role in _KINDS:
        options.kind = _KINDS[key.role]
    else:
        options.format = FORMATS[format]
    if key.role in ("external", "gated"):
        options.values = _abi.SPLA_VALUES_EXTERNAL
    elif updatable:
        options.values = _abi.SPLA_VALUES_UPDATABLE
    if key.conjugated:
        # The library conjugates only as it transposes.
        options.operation = _abi.SPLA_OPERATION_ADJOINT
        entries = entries if key.transposed else entries.transposed()
    elif key.transposed:
        options.operation = _abi.SPLA_OPERATION_TRANSPOSE
    return Plans(context, entries.lend(context, key.type), options, key.type)
