"""spla.h as ctypes, under the same names. A test compares every line with the header."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_void_p,
)
from typing import Any

SPLA_VERSION_MAJOR = 1
SPLA_VERSION_MINOR = 0
SPLA_VERSION_PATCH = 0

SPLA_OK = 0
SPLA_ERROR_ARGUMENT = 1
SPLA_ERROR_DATA = 2
SPLA_ERROR_OUT_OF_MEMORY = 3
SPLA_ERROR_UNSUPPORTED = 4
SPLA_ERROR_FILE = 5
SPLA_ERROR_NO_DRIVER = 6
SPLA_ERROR_OLD_DRIVER = 7
SPLA_ERROR_NO_GPU = 8
SPLA_ERROR_NO_GPU_CODE = 9
SPLA_ERROR_LIBRARY_ABSENT = 10
SPLA_ERROR_DEVICE = 11
SPLA_ERROR_INTERNAL = 12
SPLA_ERROR_NOT_CONVERGED = 13
SPLA_ERROR_CALLBACK = 14
SPLA_ERROR_SINGULAR = 15

SPLA_TYPE_DEFAULT = 0
SPLA_TYPE_F32 = 1
SPLA_TYPE_F64 = 2
SPLA_TYPE_COMPLEX64 = 3
SPLA_TYPE_COMPLEX128 = 4
SPLA_TYPE_F16 = 5
SPLA_TYPE_BF16 = 6

SPLA_INDEX_32 = 0
SPLA_INDEX_64 = 1

SPLA_MEMORY_DEFAULT = 0
SPLA_MEMORY_HOST = 1
SPLA_MEMORY_DEVICE = 2

SPLA_OPERATION_PLAIN = 0
SPLA_OPERATION_TRANSPOSE = 1
SPLA_OPERATION_ADJOINT = 2

SPLA_DENSE_CONTIGUOUS = 1

SPLA_DEVICE_CPU = 0
SPLA_DEVICE_CUDA = 1
SPLA_DEVICE_AUTO = 2

SPLA_CONTEXT_USE_GPU_INDEX = 1

SPLA_SYMMETRY_GENERAL = 0
SPLA_SYMMETRY_SYMMETRIC = 1
SPLA_SYMMETRY_HERMITIAN = 2
SPLA_SYMMETRY_SKEW = 3

SPLA_LAYOUT_CSR = 1
SPLA_LAYOUT_CSC = 2
SPLA_LAYOUT_COO = 3
SPLA_LAYOUT_BSR = 4

SPLA_SPARSE_BORROW = 1
SPLA_SPARSE_TRUSTED = 2
SPLA_SPARSE_BLOCKS_BY_COLUMN = 4
SPLA_SPARSE_IGNORE_UPPER = 8
SPLA_SPARSE_IGNORE_LOWER = 16

SPLA_MATRIX_PATTERN = 1
SPLA_MATRIX_BORROWED = 2
SPLA_MATRIX_BLOCKS_BY_COLUMN = 4

SPLA_KIND_MULTIPLY = 0
SPLA_KIND_DENSE_TIMES_SPARSE = 1
SPLA_KIND_SAMPLED = 2
SPLA_KIND_SOFTMAX = 3

SPLA_FORMAT_AUTO = 0
SPLA_FORMAT_CSR = 1
SPLA_FORMAT_COO = 2
SPLA_FORMAT_PACKETED = 3
SPLA_FORMAT_VENDOR = 4
SPLA_FORMAT_BSR = 5

SPLA_VALUES_FIXED = 0
SPLA_VALUES_UPDATABLE = 1
SPLA_VALUES_EXTERNAL = 2

SPLA_OPTION_COLUMN_MAJOR = 1
SPLA_OPTION_FINITE_INPUTS = 2
SPLA_OPTION_TF32 = 4
SPLA_OPTION_GATED = 8

SPLA_PLAN_USES_MATRIX = 1

SPLA_PRODUCT_ALLOW_ATOMICS = 1

SPLA_SAMPLED_CONJUGATE_LEFT = 1
SPLA_SAMPLED_CONJUGATE_RIGHT = 2

SPLA_SOFTMAX_CAUSAL = 1

SPLA_NORM_2 = 0
SPLA_NORM_MAX = 1
SPLA_NORM_1 = 2

SPLA_REDUCTION_WORKSPACE_BYTES = 32768

SPLA_BATCHED_UPPER = 1
SPLA_BATCHED_UNIT_DIAGONAL = 2
SPLA_BATCHED_RIGHT = 4
SPLA_BATCHED_WORKSPACE_READY = 8

SPLA_BATCHED_WORKSPACE_BYTES = 16

SPLA_CG_CAPTURE_CALLBACKS = 8

SPLA_CG_WARM_START = 1
SPLA_CG_ESTIMATED_RESIDUAL = 2
SPLA_CG_FORGET = 4

SPLA_CG_UNFINISHED = 0
SPLA_CG_CONVERGED = 1
SPLA_CG_ITERATION_LIMIT = 2
SPLA_CG_STOPPED = 3
SPLA_CG_STAGNATED = 4
SPLA_CG_INDEFINITE = 5
SPLA_CG_BREAKDOWN = 6
SPLA_CG_NOT_FINITE = 7

spla_linear_map = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p, c_void_p)
spla_cg_progress = CFUNCTYPE(c_int32, c_void_p, c_int64, c_double)


class spla_build_info(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("cuda_version", c_int32),
        ("version", c_char_p),
        ("cuda_architectures", c_char_p),
    )


class spla_driver_info(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("cuda_version", c_int32),
        ("gpu_count", c_int32),
    )


class spla_dense(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("type", c_int32),
        ("memory", c_int32),
        ("data", c_void_p),
        ("rows", c_int64),
        ("columns", c_int64),
        ("row_stride", c_int64),
        ("column_stride", c_int64),
        ("batches", c_int64),
        ("batch_stride", c_int64),
    )


class spla_allocator(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("user", c_void_p),
        ("allocate", CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_void_p)),
        ("deallocate", CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)),
        ("finish", CFUNCTYPE(None, c_void_p)),
    )


class spla_context_options(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("device", c_int32),
        ("gpu_index", c_int32),
        ("threads", c_int32),
        ("reserved", c_int32),
        ("allocator", POINTER(spla_allocator)),
    )


class spla_context_info(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("device", c_int32),
        ("gpu_index", c_int32),
        ("threads", c_int32),
        ("gpu_status", c_int32),
        ("compute_capability", c_int32),
        ("memory_bytes", c_int64),
        ("name", c_char_p),
        ("reason", c_char_p),
    )


class spla_sparse(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("rows", c_int64),
        ("columns", c_int64),
        ("entries", c_int64),
        ("offsets", c_void_p),
        ("row_indices", c_void_p),
        ("column_indices", c_void_p),
        ("values", c_void_p),
        ("type", c_int32),
        ("offset_type", c_int32),
        ("index_type", c_int32),
        ("index_base", c_int32),
        ("memory", c_int32),
        ("symmetry", c_int32),
        ("block_rows", c_int32),
        ("block_columns", c_int32),
    )


class spla_matrix_info(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("rows", c_int64),
        ("columns", c_int64),
        ("entries", c_int64),
        ("bytes", c_int64),
        ("type", c_int32),
        ("layout", c_int32),
        ("memory", c_int32),
        ("symmetry", c_int32),
        ("blocks", c_int64),
        ("block_rows", c_int32),
        ("block_columns", c_int32),
    )


class spla_sparse_buffers(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("capacity", c_int64),
        ("offsets", c_void_p),
        ("row_indices", c_void_p),
        ("column_indices", c_void_p),
        ("values", c_void_p),
        ("offset_type", c_int32),
        ("index_type", c_int32),
        ("index_base", c_int32),
        ("memory", c_int32),
        ("block_rows", c_int32),
        ("block_columns", c_int32),
    )


class spla_read_options(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("type", c_int32),
    )


class spla_plan_options(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("kind", c_int32),
        ("operation", c_int32),
        ("format", c_int32),
        ("values", c_int32),
        ("dense_columns", c_int64),
        ("expected_calls", c_int64),
        ("max_bytes", c_int64),
    )


class spla_plan_info(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("format", c_int32),
        ("type", c_int32),
        ("operation", c_int32),
        ("values", c_int32),
        ("rows", c_int64),
        ("columns", c_int64),
        ("bytes", c_int64),
        ("map_bytes", c_int64),
        ("workspace_bytes", c_int64),
        ("reason", c_char_p),
        ("parts", c_int64),
        ("kind", c_int32),
        ("reserved", c_int32),
    )


class spla_plan_part(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("first_row", c_int64),
        ("rows", c_int64),
        ("encoding", c_char_p),
    )


class spla_product(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("x", POINTER(spla_dense)),
        ("y", POINTER(spla_dense)),
        ("out", POINTER(spla_dense)),
        ("alpha", c_void_p),
        ("beta", c_void_p),
        ("scalar_type", c_int32),
        ("scalar_memory", c_int32),
        ("values", POINTER(spla_dense)),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
        ("row_scale", POINTER(spla_dense)),
        ("diagonal", POINTER(spla_dense)),
        ("diagonal_operand", POINTER(spla_dense)),
        ("dot_operand", POINTER(spla_dense)),
        ("dot", c_void_p),
        ("gate", POINTER(spla_dense)),
    )


class spla_sampled_product(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("left", POINTER(spla_dense)),
        ("right", POINTER(spla_dense)),
        ("y", POINTER(spla_dense)),
        ("out", POINTER(spla_dense)),
        ("alpha", c_void_p),
        ("beta", c_void_p),
        ("scalar_type", c_int32),
        ("scalar_memory", c_int32),
        ("gate", POINTER(spla_dense)),
    )


class spla_softmax_operands(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("x", POINTER(spla_dense)),
        ("gradient", POINTER(spla_dense)),
        ("out", POINTER(spla_dense)),
        ("scale", c_double),
        ("mask", c_void_p),
    )


class spla_batched_operands(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("a", POINTER(spla_dense)),
        ("b", POINTER(spla_dense)),
        ("out", POINTER(spla_dense)),
        ("alpha", c_void_p),
        ("beta", c_void_p),
        ("scalar_type", c_int32),
        ("a_operation", c_int32),
        ("b_operation", c_int32),
        ("reserved", c_int32),
        ("pivots", POINTER(c_int32)),
        ("info", POINTER(c_int32)),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
    )


class spla_cg_system(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("p", c_void_p),
        ("a", c_void_p),
        ("a_adjoint", c_void_p),
        ("diagonal", POINTER(spla_dense)),
        ("weights", POINTER(spla_dense)),
        ("apply", spla_linear_map),
        ("apply_user", c_void_p),
        ("jacobi", POINTER(spla_dense)),
        ("precondition", spla_linear_map),
        ("precondition_user", c_void_p),
        ("rows", c_int64),
        ("type", c_int32),
        ("history", c_int32),
        ("m", c_void_p),
    )


class spla_cg_options(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("relative_tolerance", c_double),
        ("absolute_tolerance", c_double),
        ("max_iterations", c_int64),
        ("norm", c_int32),
        ("reserved", c_int32),
        ("progress", spla_cg_progress),
        ("progress_user", c_void_p),
        ("progress_interval", c_int64),
    )


class spla_cg_result(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("outcome", c_int32),
        ("iterations", c_int64),
        ("residual", c_double),
        ("b_norm", c_double),
    )


_DENSE = POINTER(spla_dense)

PROTOTYPES: dict[str, tuple[Any, list[Any]]] = {
    "spla_version": (c_int32, []),
    "spla_status_name": (c_char_p, [c_int32]),
    "spla_last_error": (c_char_p, []),
    "spla_get_build_info": (c_int32, [POINTER(spla_build_info)]),
    "spla_get_driver_info": (c_int32, [POINTER(spla_driver_info)]),
    "spla_context_create": (c_int32, [POINTER(spla_context_options), POINTER(c_void_p)]),
    "spla_context_destroy": (None, [c_void_p]),
    "spla_context_get_info": (c_int32, [c_void_p, POINTER(spla_context_info)]),
    "spla_allocate": (c_int32, [c_void_p, c_size_t, c_void_p, POINTER(c_void_p)]),
    "spla_free": (c_int32, [c_void_p, c_void_p, c_void_p]),
    "spla_copy": (c_int32, [c_void_p, c_void_p, c_void_p, c_size_t, c_void_p]),
    "spla_synchronize": (c_int32, [c_void_p, c_void_p]),
    "spla_matrix_from_csr": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), c_void_p, POINTER(c_void_p)],
    ),
    "spla_matrix_from_csc": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), c_void_p, POINTER(c_void_p)],
    ),
    "spla_matrix_from_coo": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), c_void_p, POINTER(c_void_p)],
    ),
    "spla_matrix_from_bsr": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), c_void_p, POINTER(c_void_p)],
    ),
    "spla_matrix_destroy": (None, [c_void_p]),
    "spla_matrix_get_info": (c_int32, [c_void_p, POINTER(spla_matrix_info)]),
    "spla_matrix_count_exported": (c_int32, [c_void_p, c_void_p, POINTER(c_int64)]),
    "spla_matrix_count_blocks": (c_int32, [c_void_p, c_int32, c_int32, c_void_p, POINTER(c_int64)]),
    "spla_matrix_to_csr": (c_int32, [c_void_p, POINTER(spla_sparse_buffers), c_void_p]),
    "spla_matrix_to_csc": (c_int32, [c_void_p, POINTER(spla_sparse_buffers), c_void_p]),
    "spla_matrix_to_coo": (c_int32, [c_void_p, POINTER(spla_sparse_buffers), c_void_p]),
    "spla_matrix_to_bsr": (c_int32, [c_void_p, POINTER(spla_sparse_buffers), c_void_p]),
    "spla_matrix_to_dense": (c_int32, [c_void_p, POINTER(spla_dense), c_void_p]),
    "spla_csr_to_csc": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), POINTER(spla_sparse_buffers), c_void_p],
    ),
    "spla_matrix_read": (
        c_int32,
        [c_void_p, c_char_p, POINTER(spla_read_options), POINTER(c_void_p)],
    ),
    "spla_matrix_write": (c_int32, [c_void_p, c_char_p, c_void_p]),
    "spla_dense_write": (c_int32, [c_void_p, POINTER(spla_dense), c_char_p]),
    "spla_check_support": (c_int32, [c_void_p, c_int32, c_int32]),
    "spla_plan_create": (
        c_int32,
        [c_void_p, POINTER(spla_plan_options), c_void_p, POINTER(c_void_p)],
    ),
    "spla_plan_clone": (c_int32, [c_void_p, c_void_p, POINTER(c_void_p)]),
    "spla_plan_destroy": (None, [c_void_p]),
    "spla_plan_get_info": (c_int32, [c_void_p, POINTER(spla_plan_info)]),
    "spla_plan_get_part": (c_int32, [c_void_p, c_int64, POINTER(spla_plan_part)]),
    "spla_plan_update_values": (c_int32, [c_void_p, POINTER(spla_dense), c_void_p]),
    "spla_spmv": (c_int32, [c_void_p, c_double, c_void_p, c_double, c_void_p, c_void_p]),
    "spla_multiply": (c_int32, [c_void_p, POINTER(spla_product), c_void_p]),
    "spla_csr_workspace_bytes": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), c_int32, POINTER(c_int64)],
    ),
    "spla_csr_multiply": (
        c_int32,
        [c_void_p, POINTER(spla_sparse), c_int32, POINTER(spla_product), c_void_p],
    ),
    "spla_multiply_sampled": (c_int32, [c_void_p, POINTER(spla_sampled_product), c_void_p]),
    "spla_softmax": (c_int32, [c_void_p, POINTER(spla_softmax_operands), c_void_p]),
    "spla_softmax_gradient": (c_int32, [c_void_p, POINTER(spla_softmax_operands), c_void_p]),
    "spla_vector_axpby": (
        c_int32,
        [c_void_p, c_void_p, _DENSE, c_void_p, _DENSE, _DENSE, c_int32, c_void_p],
    ),
    "spla_vector_multiply": (c_int32, [c_void_p, _DENSE, _DENSE, _DENSE, c_void_p]),
    "spla_vector_clamp": (c_int32, [c_void_p, _DENSE, _DENSE, _DENSE, _DENSE, c_void_p]),
    "spla_vector_dot": (c_int32, [c_void_p, _DENSE, _DENSE, c_void_p, c_void_p, c_void_p]),
    "spla_vector_norm": (c_int32, [c_void_p, _DENSE, c_int32, c_void_p, c_void_p, c_void_p]),
    "spla_check_batched_support": (c_int32, [c_void_p]),
    "spla_batched_gemm": (c_int32, [c_void_p, POINTER(spla_batched_operands), c_void_p]),
    "spla_batched_geam": (c_int32, [c_void_p, POINTER(spla_batched_operands), c_void_p]),
    "spla_batched_trsm": (c_int32, [c_void_p, POINTER(spla_batched_operands), c_void_p]),
    "spla_batched_getrf": (c_int32, [c_void_p, POINTER(spla_batched_operands), c_void_p]),
    "spla_matrix_diagonal": (c_int32, [c_void_p, _DENSE, c_void_p]),
    "spla_matrix_row_norms": (c_int32, [c_void_p, c_int32, _DENSE, c_void_p]),
    "spla_matrix_column_norms": (c_int32, [c_void_p, c_int32, _DENSE, c_void_p]),
    "spla_matrix_gram_diagonal": (c_int32, [c_void_p, _DENSE, _DENSE, c_void_p]),
    "spla_matrix_scale": (c_int32, [c_void_p, _DENSE, _DENSE, c_void_p, POINTER(c_void_p)]),
    "spla_matrix_block_jacobi": (c_int32, [c_void_p, c_int32, c_void_p, POINTER(c_void_p)]),
    "spla_cg_create": (c_int32, [c_void_p, POINTER(spla_cg_system), c_void_p, POINTER(c_void_p)]),
    "spla_cg_destroy": (None, [c_void_p]),
    "spla_cg_solve": (
        c_int32,
        [c_void_p, _DENSE, _DENSE, POINTER(spla_cg_options), POINTER(spla_cg_result), c_void_p],
    ),
}
