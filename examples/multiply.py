"""y = A x with ctypes alone, on a GPU if one works and otherwise on the CPU.

python3 multiply.py [path/to/libspla.so.0]
"""

import sys
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    addressof,
    byref,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_void_p,
    sizeof,
)

SPLA_DEVICE_AUTO = 2
SPLA_MEMORY_HOST = 1


class ContextOptions(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        *((name, c_int32) for name in ("device", "gpu_index", "threads", "reserved")),
        ("allocator", c_void_p),
    )


class ContextInfo(Structure):
    _fields_ = (
        ("size", c_uint32),
        *((name, c_int32) for name in ("device", "gpu_index", "threads", "gpu_status")),
        ("compute_capability", c_int32),
        ("memory_bytes", c_int64),
        ("name", c_char_p),
        ("reason", c_char_p),
    )


class Sparse(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        *((name, c_int64) for name in ("rows", "columns", "entries")),
        *((name, c_void_p) for name in ("offsets", "row_indices", "column_indices", "values")),
        *((name, c_int32) for name in ("type", "offset_type", "index_type", "index_base")),
        ("memory", c_int32),
        ("symmetry", c_int32),
    )


def load(path: str) -> CDLL:
    """Opens the library, and declares the calls used here so that a failure raises."""
    spla = CDLL(path)
    spla.spla_last_error.restype = c_char_p

    def check(status: int) -> int:
        if status != 0:
            raise RuntimeError(spla.spla_last_error().decode())
        return status

    handle = stream = pointer = c_void_p
    for function, arguments in (
        (spla.spla_context_create, (POINTER(ContextOptions), POINTER(handle))),
        (spla.spla_context_get_info, (handle, POINTER(ContextInfo))),
        (spla.spla_matrix_from_csr, (handle, POINTER(Sparse), stream, POINTER(handle))),
        (spla.spla_plan_create, (handle, pointer, stream, POINTER(handle))),
        (spla.spla_allocate, (handle, c_size_t, stream, POINTER(pointer))),
        (spla.spla_copy, (handle, pointer, pointer, c_size_t, stream)),
        (spla.spla_spmv, (handle, c_double, pointer, c_double, pointer, stream)),
        (spla.spla_synchronize, (handle, stream)),
        (spla.spla_free, (handle, pointer, stream)),
    ):
        function.argtypes = arguments
        function.restype = check
    for destroy in (spla.spla_plan_destroy, spla.spla_matrix_destroy, spla.spla_context_destroy):
        destroy.argtypes = (handle,)
        destroy.restype = None
    return spla


def main() -> int:
    spla = load(sys.argv[1] if len(sys.argv) > 1 else "libspla.so.0")
    #     | 1 0 2 0 |
    # A = | 0 3 0 0 |
    #     | 4 0 5 6 |
    offsets = (c_int32 * 4)(0, 2, 3, 6)
    columns = (c_int32 * 6)(0, 2, 1, 0, 2, 3)
    values = (c_double * 6)(1, 2, 3, 4, 5, 6)
    x = (c_double * 4)(1, 10, 100, 1000)
    y = (c_double * 3)()
    stream = None

    context, matrix, plan = c_void_p(), c_void_p(), c_void_p()
    options = ContextOptions(size=sizeof(ContextOptions), device=SPLA_DEVICE_AUTO)
    spla.spla_context_create(byref(options), byref(context))
    info = ContextInfo(size=sizeof(ContextInfo))
    spla.spla_context_get_info(context, byref(info))
    print(f"device: {info.name.decode()} ({info.reason.decode()})")

    csr = Sparse(
        size=sizeof(Sparse),
        rows=len(y),
        columns=len(x),
        entries=len(values),
        offsets=addressof(offsets),
        column_indices=addressof(columns),
        values=addressof(values),
        memory=SPLA_MEMORY_HOST,
    )
    spla.spla_matrix_from_csr(context, byref(csr), stream, byref(matrix))
    spla.spla_plan_create(matrix, None, stream, byref(plan))
    spla.spla_matrix_destroy(matrix)  # The plan keeps what it needs.

    # x and y must be where the context computes.
    device_x, device_y = c_void_p(), c_void_p()
    spla.spla_allocate(context, sizeof(x), stream, byref(device_x))
    spla.spla_allocate(context, sizeof(y), stream, byref(device_y))
    spla.spla_copy(context, device_x, x, sizeof(x), stream)
    spla.spla_spmv(plan, 1.0, device_x, 0.0, device_y, stream)
    spla.spla_copy(context, y, device_y, sizeof(y), stream)
    spla.spla_synchronize(context, stream)

    spla.spla_free(context, device_x, stream)
    spla.spla_free(context, device_y, stream)
    spla.spla_plan_destroy(plan)
    spla.spla_context_destroy(context)

    print("y =", *(f"{element:g}" for element in y))
    return 0 if list(y) == [201, 30, 6504] else 1


if __name__ == "__main__":
    sys.exit(main())
