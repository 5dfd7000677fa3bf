"""A matrix as a tensor, which is what an operator can take and autograd can save.

The tensor holds a number that names the matrix, and its memory owns the matrix. So the matrix lives
exactly as long as something, such as a pending backward pass, has the tensor; and compiled code
takes it as an input, and neither keeps a matrix nor is tied to one.
"""

import os
import weakref
from typing import Any

import torch

from .._block_pattern import BlockPattern
from .._store import Store


class _Owner(bytearray):
    store: Store | BlockPattern


_owners: "weakref.WeakValueDictionary[bytes, _Owner]" = weakref.WeakValueDictionary()


def handle_of(store: Store | BlockPattern) -> torch.Tensor:
    # Random, so that a copy that reaches another process names nothing there.
    owner = _Owner(os.urandom(8))
    owner.store = store
    _owners[bytes(owner)] = owner
    with torch.inference_mode(False):  # Autograd cannot save an inference tensor.
        return torch.frombuffer(owner, dtype=torch.uint8)


def store_of(handle: torch.Tensor) -> Any:
    """What `handle_of` was given."""
    owner = _owners.get(bytes(handle.tolist()))
    if owner is None:
        raise ValueError(
            "this product's matrix is gone; keep its libspla.torch.Operator or layer for as long "
            "as an exported program or an offloaded backward pass uses it"
        )
    return owner.store
