"""A layer's pickled form, which every later release must open.

It is torch's own state and the public attributes, and in place of the private ones a versioned dict
of Python's plain values, which torch.load accepts with `weights_only`.
"""

from typing import Any

from .._pickling import require_version
from .._plans import Allowances

State = dict[str, Any]


def packed(state: State, private: tuple[str, ...], allowances: Allowances, **own: Any) -> State:
    kept = {name: value for name, value in state.items() if name not in (*private, "_allowances")}
    return {**kept, "libspla": {"version": 1, **own, **allowances._asdict()}}


def unpacked(state: State) -> tuple[State, State, Allowances]:
    """The state for torch, and what `packed` was given."""
    kept = dict(state)
    own = kept.pop("libspla")
    require_version(own, 1)
    return kept, own, Allowances(own["finite_inputs"], own["tf32"])
