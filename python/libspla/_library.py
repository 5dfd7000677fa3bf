"""Finds and loads libspla.so, and turns its statuses into exceptions."""

import ctypes
import os
from typing import Any, TypeVar

import numpy as np

from . import _abi

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_PATH = os.path.abspath(os.environ.get("SPLA_LIBRARY") or f"{_PACKAGE}/lib/libspla.so")
_VERSION = (_abi.SPLA_VERSION_MAJOR, _abi.SPLA_VERSION_MINOR, _abi.SPLA_VERSION_PATCH)
version = ".".join(map(str, _VERSION))

Struct = TypeVar("Struct", bound=ctypes.Structure)


class Error(RuntimeError):
    """A failure that is not bad input. `status` names it, as in "SPLA_ERROR_NO_DRIVER"."""

    __module__ = "libspla"

    def __init__(self, message: str, status: str = "SPLA_ERROR_INTERNAL") -> None:
        super().__init__(message)
        self.status = status


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""

    __module__ = "libspla"


def library_path() -> str:
    """The path of the libspla.so that this package loaded."""
    return _PATH


def include_dir() -> str:
    """The folder that holds spla.h and the C++ headers."""
    installed = f"{_PACKAGE}/include"
    return installed if os.path.isdir(installed) else os.path.normpath(f"{_PACKAGE}/../../include")


def _load() -> ctypes.CDLL:
    remedy = "correct or unset SPLA_LIBRARY" if os.environ.get("SPLA_LIBRARY") else "reinstall it"
    try:
        library = ctypes.CDLL(_PATH)
        number = library.spla_version()
        found = (number // 10000, number // 100 % 100, number % 100)
        if found < _VERSION:
            raise ImportError(
                f"libspla {version} needs a library at least as new, but {_PATH} is version "
                f"{'.'.join(map(str, found))}; {remedy}"
            )
        for name, (result, arguments) in _abi.PROTOTYPES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"libspla cannot load {_PATH} ({error}); {remedy}") from None
    return library


lib = _load()


def check(status: int) -> None:
    """Call this on the thread that got `status`, since the message is thread-local."""
    if status == _abi.SPLA_OK:
        return
    message = lib.spla_last_error().decode(errors="replace")
    if status in (_abi.SPLA_ERROR_ARGUMENT, _abi.SPLA_ERROR_DATA):
        raise ValueError(message)
    if status == _abi.SPLA_ERROR_SINGULAR:
        raise np.linalg.LinAlgError(message)
    kind = FileError if status == _abi.SPLA_ERROR_FILE else Error
    raise kind(message, lib.spla_status_name(status).decode())


def sized(struct: type[Struct], **fields: Any) -> Struct:
    return struct(size=ctypes.sizeof(struct), **fields)


def created(function: Any, *arguments: Any) -> int:
    """Calls a function whose last argument receives a pointer."""
    pointer = ctypes.c_void_p()
    check(function(*arguments, ctypes.byref(pointer)))
    return pointer.value or 0
