/* libspla: sparse matrix products on the CPU and on NVIDIA GPUs. MIT licence.
 *
 *   spla_context_create(NULL, &context);
 *   spla_matrix_from_csr(context, &csr, stream, &matrix);
 *   spla_plan_create(matrix, NULL, stream, &plan);
 *   spla_spmv(plan, 1.0, x, 0.0, y, stream);          y = alpha A x + beta y
 *
 * Rules for the whole interface:
 *
 * Structs   Zero a struct, set `size` to its sizeof, then fill what you need: zero is the default
 *           unless a field says otherwise. The library keeps no pointer to a struct you pass.
 *           Output structs are filled up to the `size` that you set.
 * Errors    A call that can fail returns a status and leaves a message for spla_last_error().
 *           A failed call sets the handle it would have made to NULL; other handles stay usable.
 * Handles   They are reference-counted inside: destroy them in any order. Contexts and matrices
 *           may be shared between threads. A plan runs one product at a time.
 * Order     What a call acts on comes first, then its inputs and the caller's arrays, then the
 *           stream. Last comes the address for a handle, pointer or count that it hands back.
 * Streams   A `stream` is a cudaStream_t or CUstream; NULL is CUDA's legacy default stream. A CPU
 *           context ignores it, and every call on a CPU context is complete when it returns.
 * Blocking  "Blocks" means that the call waits for `stream`, and that a CUDA graph cannot capture
 *           it. "Asynchronous" means that it only queues work on `stream`, and can be captured.
 */
#ifndef LIBSPLA_SPLA_H
#define LIBSPLA_SPLA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SPLA_CDEF_BEGIN: from here to the end marker the text goes into cffi's cdef unchanged. */

/* ---- Version and errors ---------------------------------------------------------------------- */

enum { SPLA_VERSION_MAJOR = 1, SPLA_VERSION_MINOR = 0, SPLA_VERSION_PATCH = 0 };

typedef int32_t spla_status;
enum {
  SPLA_OK = 0,
  SPLA_ERROR_ARGUMENT = 1,        /* a bad pointer, size, flag, shape, type or memory space */
  SPLA_ERROR_DATA = 2,            /* bad offsets or indices, or a malformed file */
  SPLA_ERROR_OUT_OF_MEMORY = 3,   /* on the host or the device, or over a plan's max_bytes */
  SPLA_ERROR_UNSUPPORTED = 4,     /* a valid request that this device or format cannot serve */
  SPLA_ERROR_FILE = 5,            /* a file cannot be opened, read or written */
  SPLA_ERROR_NO_DRIVER = 6,       /* no NVIDIA driver is installed */
  SPLA_ERROR_OLD_DRIVER = 7,      /* the driver is older than this build needs */
  SPLA_ERROR_NO_GPU = 8,          /* the driver offers no such GPU */
  SPLA_ERROR_NO_GPU_CODE = 9,     /* this build has no code for the GPU, or is CPU-only */
  SPLA_ERROR_LIBRARY_ABSENT = 10, /* an optional library (cuSPARSE, cuBLAS) cannot be loaded */
  SPLA_ERROR_DEVICE = 11,         /* CUDA reported a failure */
  SPLA_ERROR_INTERNAL = 12,       /* a fault in libspla: please report it */
  SPLA_ERROR_NOT_CONVERGED = 13,  /* a solver ended short of its tolerance; see its result */
  SPLA_ERROR_CALLBACK = 14,       /* the caller's operator or preconditioner reported a failure */
  SPLA_ERROR_SINGULAR = 15        /* a dense matrix or block has no inverse */
};

/* The loaded library's version as major * 10000 + minor * 100 + patch. Never blocks. */
int32_t spla_version(void);

/* The enumerator's name, such as "SPLA_OK", as a static string. Never NULL; never blocks. */
const char *spla_status_name(spla_status status);

/* The message of this thread's latest failed call, or "". The library owns the string, which holds
 * until the thread's next failure. Never blocks. */
const char *spla_last_error(void);

typedef struct spla_build_info {
  uint32_t size;
  int32_t cuda_version;           /* the toolkit's, as 13000 for 13.0; 0 in a CPU-only build */
  const char *version;            /* as "1.0.0"; static */
  const char *cuda_architectures; /* in CMake's notation, as "80-real 90"; static */
} spla_build_info;

/* Describes this build. Never touches CUDA; never blocks. */
spla_status spla_get_build_info(spla_build_info *info);

typedef struct spla_driver_info {
  uint32_t size;
  int32_t cuda_version; /* the newest CUDA that the driver runs, as 13000; 0 with no driver */
  int32_t gpu_count;
} spla_driver_info;

/* Loads the NVIDIA driver and describes it. If no GPU can be used, the status says why, and `info`
 * is still filled with what is known. Blocks while the driver starts. */
spla_status spla_get_driver_info(spla_driver_info *info);

/* ---- Types ----------------------------------------------------------------------------------- */

/* Value types. A complex value is its real part, then its imaginary part. Sums, alpha and beta have
 * the "sum type": f32 for f16 and bf16, and otherwise the value type itself. */
enum {
  SPLA_TYPE_DEFAULT = 0, /* each field that takes a type says what this means */
  SPLA_TYPE_F32 = 1,
  SPLA_TYPE_F64 = 2,
  SPLA_TYPE_COMPLEX64 = 3,
  SPLA_TYPE_COMPLEX128 = 4,
  SPLA_TYPE_F16 = 5,
  SPLA_TYPE_BF16 = 6
};

/* Signed types of offsets and indices. */
enum { SPLA_INDEX_32 = 0, SPLA_INDEX_64 = 1 };

/* Where arrays live. Managed memory passes for either space, and pinned memory for the default. */
enum {
  SPLA_MEMORY_DEFAULT = 0, /* where the context computes */
  SPLA_MEMORY_HOST = 1,
  SPLA_MEMORY_DEVICE = 2
};

enum { SPLA_OPERATION_PLAIN = 0, SPLA_OPERATION_TRANSPOSE = 1, SPLA_OPERATION_ADJOINT = 2 };

/* spla_dense.flags */
enum { SPLA_DENSE_CONTIGUOUS = 1 /* ignore the strides: packed, by batch and then by row */ };

/* A view of a dense vector (one column) or matrix. Element (i, j) is at
 * data[i * row_stride + j * column_stride]. Strides count elements and may be negative. A stride
 * of zero repeats an element, which only an input may do. `data` may be NULL if it is empty.
 *
 * Batch b is the same view, b * batch_stride elements on. Only products, the softmax and the
 * spla_batched_* calls take several batches. In an output with several rows, columns and batches,
 * the largest stride must step over all that the other two span, as it does in any slice of a
 * packed array with its axes in any order. */
typedef struct spla_dense {
  uint32_t size;
  uint32_t flags;
  int32_t type;   /* default: that of the matrix or plan it is used with, else f64 */
  int32_t memory; /* SPLA_MEMORY_* */
  void *data;     /* inputs are never written through it */
  int64_t rows;
  int64_t columns; /* 1 for a vector; zero means zero */
  int64_t row_stride;
  int64_t column_stride;
  int64_t batches; /* default 1 */
  int64_t batch_stride;
} spla_dense;

/* ---- Contexts -------------------------------------------------------------------------------- */

typedef struct spla_context spla_context;

enum {
  SPLA_DEVICE_CPU = 0,
  SPLA_DEVICE_CUDA = 1, /* a GPU, or an error that says why not */
  SPLA_DEVICE_AUTO = 2  /* a GPU if one works, else the CPU; spla_context_info tells which */
};

/* The caller's allocator for arrays in the memory where the context computes. Callbacks may come
 * from any thread that calls the library, with the context's GPU current. */
typedef struct spla_allocator {
  uint32_t size;
  uint32_t flags; /* none yet */
  void *user;
  /* Returns `bytes` (never 0) aligned to 16 and usable on `stream`, or NULL. */
  void *(*allocate)(void *user, size_t bytes, void *stream);
  /* Takes memory back. Work that still uses it, if any, is on `stream`. */
  void (*deallocate)(void *user, void *pointer, void *stream);
  /* Optional. The last call, made once the context and all made from it are gone, and so with no
   * GPU made current. It does not come if spla_context_create fails. */
  void (*finish)(void *user);
} spla_allocator;

/* spla_context_options.flags */
enum { SPLA_CONTEXT_USE_GPU_INDEX = 1 /* take `gpu_index`, not the thread's current GPU */ };

typedef struct spla_context_options {
  uint32_t size;
  uint32_t flags;
  int32_t device;    /* SPLA_DEVICE_* */
  int32_t gpu_index; /* CUDA's ordinal; needs SPLA_CONTEXT_USE_GPU_INDEX */
  int32_t threads;   /* host threads; default: SPLA_NUM_THREADS, else OMP_NUM_THREADS, else
                      * the processors that the affinity mask and the cgroup quota allow */
  int32_t reserved;  /* zero */
  const spla_allocator *allocator; /* copied; not with SPLA_DEVICE_AUTO */
} spla_context_options;

/* Makes a context, which the caller owns. NULL options give the CPU, and CUDA is never touched. A
 * GPU context adopts the thread's current CUDA context if there is one on that GPU (it must then
 * outlive every handle), and otherwise uses the GPU's primary context. Blocks. */
spla_status spla_context_create(const spla_context_options *options, spla_context **context);

/* Gives up the caller's reference; NULL is ignored. Like every destroy call it is safe with work in
 * flight, for which it may wait, and while a graph that does not use the handle is captured. */
void spla_context_destroy(spla_context *context);

typedef struct spla_context_info {
  uint32_t size;
  int32_t device;    /* SPLA_DEVICE_CPU or SPLA_DEVICE_CUDA */
  int32_t gpu_index; /* -1 on the CPU */
  int32_t threads;
  spla_status gpu_status;     /* why SPLA_DEVICE_AUTO took the CPU; otherwise SPLA_OK */
  int32_t compute_capability; /* as 90 for 9.0; 0 on the CPU */
  int64_t memory_bytes;       /* the GPU's; 0 on the CPU */
  const char *name;           /* "CPU" or the GPU's name; lives as long as the context */
  const char *reason;         /* why this device; lives as long as the context */
} spla_context_info;

/* Tells what the context chose. Never blocks. */
spla_status spla_context_get_info(const spla_context *context, spla_context_info *info);

/* Allocates memory where the context computes; the caller owns it and frees it with spla_free on
 * the same context. Zero bytes give NULL. May block; cannot be captured. */
spla_status spla_allocate(spla_context *context, size_t bytes, void *stream, void **pointer);

/* Frees memory from spla_allocate once the work on `stream` is done with it; NULL is ignored. May
 * block; cannot be captured. */
spla_status spla_free(spla_context *context, void *pointer, void *stream);

/* Copies between any two of host memory and the context's memory; the ranges must not overlap. It
 * is ordered on `stream`: call spla_synchronize before you read a host destination or change a
 * pinned source. Asynchronous unless one side is ordinary host memory. */
spla_status spla_copy(spla_context *context, void *destination, const void *source, size_t bytes,
                      void *stream);

/* Blocks until the work on `stream` is done, and reports its failure, if any. */
spla_status spla_synchronize(spla_context *context, void *stream);

/* ---- Matrices -------------------------------------------------------------------------------- */

typedef struct spla_matrix spla_matrix;

/* Other than GENERAL, the arrays hold the diagonal and one triangle (either) of a square matrix.
 * The diagonal is used as given, also where the symmetry would make it real or zero. */
enum {
  SPLA_SYMMETRY_GENERAL = 0,
  SPLA_SYMMETRY_SYMMETRIC = 1,
  SPLA_SYMMETRY_HERMITIAN = 2,
  SPLA_SYMMETRY_SKEW = 3
};

enum { SPLA_LAYOUT_CSR = 1, SPLA_LAYOUT_CSC = 2, SPLA_LAYOUT_COO = 3, SPLA_LAYOUT_BSR = 4 };

/* spla_sparse.flags */
enum {
  /* Use the arrays in place. They must stay valid and unchanged while the matrix lives, and while
   * any plan lives whose spla_plan_info has SPLA_PLAN_USES_MATRIX. */
  SPLA_SPARSE_BORROW = 1,
  /* Skip the validation of offsets and indices; bad ones are then undefined behaviour. */
  SPLA_SPARSE_TRUSTED = 2,
  /* BSR: each block's values come column by column, not row by row. */
  SPLA_SPARSE_BLOCKS_BY_COLUMN = 4,
  /* For spla_csr_multiply alone, with a symmetry: the arrays may hold entries above the diagonal,
   * or below it, which are not part of the matrix. */
  SPLA_SPARSE_IGNORE_UPPER = 8,
  SPLA_SPARSE_IGNORE_LOWER = 16
};

/* The caller's arrays. Entries come in any order, duplicates add up, and stored zeros stay stored.
 * The array that a layout does not use must be NULL; an empty array may be.
 *
 * BSR is CSR whose entries are dense blocks: `entries` (at most 2^31 - 1), the offsets and the
 * indices count blocks, and `values` holds one whole block after another. For blocks in no order of
 * rows, give `row_indices` instead of `offsets`. `rows` and `columns` count elements, and need not
 * be multiples of the block: what an edge block holds beyond them is ignored. Zeros inside a block
 * count as stored. The symmetry must be GENERAL. */
typedef struct spla_sparse {
  uint32_t size;
  uint32_t flags;
  int64_t rows;    /* at most 2^31 - 1 */
  int64_t columns; /* at most 2^31 - 1 */
  int64_t entries;
  const void *offsets;        /* CSR: rows + 1; CSC: columns + 1; from base to base + entries */
  const void *row_indices;    /* CSC and COO */
  const void *column_indices; /* CSR and COO */
  const void *values;         /* NULL: a pattern, whose entries count as ones */
  int32_t type;               /* of the values and of the dense operands; default f64 */
  int32_t offset_type;        /* SPLA_INDEX_* */
  int32_t index_type;         /* SPLA_INDEX_* */
  int32_t index_base;         /* 0 or 1, for offsets and indices */
  int32_t memory;             /* SPLA_MEMORY_*; device memory needs a GPU context */
  int32_t symmetry;           /* SPLA_SYMMETRY_* */
  int32_t block_rows;         /* BSR only: at least 1 */
  int32_t block_columns;      /* BSR only: at least 1, and at most 2^30 elements a block */
} spla_sparse;

/* Each makes a matrix, which the caller owns, after validating the arrays. It copies them unless
 * they are borrowed. Blocks. */
spla_status spla_matrix_from_csr(spla_context *context, const spla_sparse *csr, void *stream,
                                 spla_matrix **matrix);
spla_status spla_matrix_from_csc(spla_context *context, const spla_sparse *csc, void *stream,
                                 spla_matrix **matrix);
spla_status spla_matrix_from_coo(spla_context *context, const spla_sparse *coo, void *stream,
                                 spla_matrix **matrix);
spla_status spla_matrix_from_bsr(spla_context *context, const spla_sparse *bsr, void *stream,
                                 spla_matrix **matrix);

/* Gives up the caller's reference; its plans keep working. See spla_context_destroy. */
void spla_matrix_destroy(spla_matrix *matrix);

/* spla_matrix_info.flags */
enum { SPLA_MATRIX_PATTERN = 1, SPLA_MATRIX_BORROWED = 2, SPLA_MATRIX_BLOCKS_BY_COLUMN = 4 };

typedef struct spla_matrix_info {
  uint32_t size;
  uint32_t flags;
  int64_t rows;
  int64_t columns;
  int64_t entries; /* as given: the length of an array of new or external values */
  int64_t bytes;   /* owned by the matrix */
  int32_t type;
  int32_t layout; /* SPLA_LAYOUT_* */
  int32_t memory; /* HOST or DEVICE: a matrix stays in the space that its arrays came from */
  int32_t symmetry;
  int64_t blocks;     /* BSR: entries / (block_rows * block_columns). Otherwise 0 */
  int32_t block_rows; /* 0 unless BSR */
  int32_t block_columns;
} spla_matrix_info;

/* Describes the matrix. Never blocks. */
spla_status spla_matrix_get_info(const spla_matrix *matrix, spla_matrix_info *info);

/* Counts the entries that an export writes: both triangles, with duplicates merged. Blocks. */
spla_status spla_matrix_count_exported(const spla_matrix *matrix, void *stream, int64_t *entries);

/* Counts the blocks of this size that spla_matrix_to_bsr writes: those with an entry. Blocks. */
spla_status spla_matrix_count_blocks(const spla_matrix *matrix, int32_t block_rows,
                                     int32_t block_columns, void *stream, int64_t *blocks);

/* The caller's arrays for an export. Any of the four may be NULL, and is then not written. */
typedef struct spla_sparse_buffers {
  uint32_t size;
  uint32_t flags;   /* BSR: SPLA_SPARSE_BLOCKS_BY_COLUMN */
  int64_t capacity; /* entries (BSR: blocks) that each index and value array can take */
  void *offsets;
  void *row_indices;
  void *column_indices;
  void *values; /* of the matrix's type; ones for a pattern */
  int32_t offset_type;
  int32_t index_type;
  int32_t index_base;
  int32_t memory;
  int32_t block_rows; /* BSR only */
  int32_t block_columns;
} spla_sparse_buffers;

/* Each writes the whole matrix, sorted (COO by row, then column) and with duplicates summed, into
 * arrays that the caller owns. Blocks. */
spla_status spla_matrix_to_csr(const spla_matrix *matrix, const spla_sparse_buffers *csr,
                               void *stream);
spla_status spla_matrix_to_csc(const spla_matrix *matrix, const spla_sparse_buffers *csc,
                               void *stream);
spla_status spla_matrix_to_coo(const spla_matrix *matrix, const spla_sparse_buffers *coo,
                               void *stream);

/* The same as BSR of any block size, from any layout. Zeros fill each block, also beyond the
 * matrix's edge. It writes `offsets`, `row_indices`, or both. Blocks. */
spla_status spla_matrix_to_bsr(const spla_matrix *matrix, const spla_sparse_buffers *bsr,
                               void *stream);

/* Fills the caller's view in host memory, of the matrix's shape and of any type that is complex if
 * the matrix is. Here SPLA_MEMORY_DEFAULT means the host. Blocks. */
spla_status spla_matrix_to_dense(const spla_matrix *matrix, const spla_dense *dense, void *stream);

/* Reorders CSR arrays by column and then by row, with no matrix in between. Unlike an export it
 * keeps every entry: duplicates stay apart, in their order. The symmetry must be GENERAL. All the
 * arrays are where the context computes, the caller keeps them, and those of `csc` overlap no
 * other. Blocks. */
spla_status spla_csr_to_csc(spla_context *context, const spla_sparse *csr,
                            const spla_sparse_buffers *csc, void *stream);

/* ---- Matrix Market files --------------------------------------------------------------------- */

typedef struct spla_read_options {
  uint32_t size;
  int32_t type; /* default: complex128 for a complex file, else f64 */
} spla_read_options;

/* Reads a Matrix Market file, plain or gzipped, or a bare column of numbers, into a COO matrix in
 * host memory, which the caller owns. A vector is one column; every element of an array file is a
 * stored entry. The path "-" is standard input. `options` may be NULL. Blocks. */
spla_status spla_matrix_read(spla_context *context, const char *path,
                             const spla_read_options *options, spla_matrix **matrix);

/* Writes a coordinate file, sorted and summed, that reads back to the same values. It keeps the
 * symmetry. A path that ends in ".gz" is compressed, and "-" is standard output. A failure leaves
 * an existing file as it was. Blocks. */
spla_status spla_matrix_write(const spla_matrix *matrix, const char *path, void *stream);

/* Writes a view in host memory as an array file, in the same way. Here SPLA_MEMORY_DEFAULT means
 * the host. Blocks. */
spla_status spla_dense_write(spla_context *context, const spla_dense *dense, const char *path);

/* ---- Plans ----------------------------------------------------------------------------------- */

typedef struct spla_plan spla_plan;

enum {
  SPLA_KIND_MULTIPLY = 0, /* op(A) x, for spla_spmv and spla_multiply */
  /* x op(A), for the same calls. x has a column for each row of op(A), and the result has a column
   * for each column of op(A). spla_spmv takes both as vectors. The epilogues are unsupported. */
  SPLA_KIND_DENSE_TIMES_SPARSE = 1,
  /* Dense times dense at A's stored positions (SDDMM), for spla_multiply_sampled. It never reads
   * A's values. `operation` and `values` must be zero, and the format AUTO, or COO (BSR for a BSR
   * matrix). */
  SPLA_KIND_SAMPLED = 2,
  /* A softmax over each row's stored entries, for spla_softmax and spla_softmax_gradient. The
   * matrix must be BSR, and its values are not read. `operation` and `values` must be zero. */
  SPLA_KIND_SOFTMAX = 3
};

enum {
  SPLA_FORMAT_AUTO = 0,
  SPLA_FORMAT_CSR = 1,      /* quick to plan; uses CSR arrays in place where it can */
  SPLA_FORMAT_COO = 2,      /* a segmented reduction */
  SPLA_FORMAT_PACKETED = 3, /* slower to plan, fastest over many calls */
  SPLA_FORMAT_VENDOR = 4,   /* cuSPARSE, for comparison: it may allocate, and its bits may vary */
  SPLA_FORMAT_BSR = 5       /* for a BSR matrix only: reads its blocks in place, also transposed */
};

enum {
  SPLA_VALUES_FIXED = 0,     /* taken when the plan is made */
  SPLA_VALUES_UPDATABLE = 1, /* replaced by spla_plan_update_values */
  SPLA_VALUES_EXTERNAL = 2   /* passed with each product, in spla_product.values */
};

/* Returns SPLA_OK if the context can make plans of this format and type, and otherwise the status
 * and message that spla_plan_create would give. For VENDOR it loads cuSPARSE, and so may block. */
spla_status spla_check_support(spla_context *context, int32_t format, int32_t type);

/* spla_plan_options.flags */
enum {
  SPLA_OPTION_COLUMN_MAJOR = 1, /* a hint that x and the result are; any layout works */
  /* x will hold no Inf or NaN, so the plan may multiply absent blocks as zeros. Where that is
   * faster for dense_columns, a GPU's BSR plan of f16 or bf16 has a merged copy of the values in
   * its workspace: at most the dense matrix, in whole cells of 64 x 64. max_bytes forbids it. */
  SPLA_OPTION_FINITE_INPUTS = 2,
  /* A BSR plan of f32 may round the factors to TF32's 11 bits, to use tensor cores. */
  SPLA_OPTION_TF32 = 4,
  /* Products may carry a gate. It needs a BSR matrix and plan, and a workspace for the values. */
  SPLA_OPTION_GATED = 8
};

typedef struct spla_plan_options {
  uint32_t size;
  uint32_t flags;
  int32_t kind;           /* SPLA_KIND_* */
  int32_t operation;      /* SPLA_OPERATION_* */
  int32_t format;         /* SPLA_FORMAT_* */
  int32_t values;         /* SPLA_VALUES_* */
  int64_t dense_columns;  /* the usual width of x (default 1), as a hint; any width works */
  int64_t expected_calls; /* default: many */
  int64_t max_bytes;      /* a cap on spla_plan_info.bytes; default: none */
} spla_plan_options;

/* Makes a plan, which the caller owns. `options` may be NULL. Blocks. */
spla_status spla_plan_create(const spla_matrix *matrix, const spla_plan_options *options,
                             void *stream, spla_plan **plan);

/* Makes a plan, which the caller owns, that shares the data and values of `plan` and has its own
 * scratch, so that both can run at once. Blocks. */
spla_status spla_plan_clone(const spla_plan *plan, void *stream, spla_plan **clone);

/* Gives up the caller's reference. A plan must outlive the CUDA graphs that captured it, and their
 * launches. See spla_context_destroy. */
void spla_plan_destroy(spla_plan *plan);

/* spla_plan_info.flags */
enum { SPLA_PLAN_USES_MATRIX = 1 /* it reads the matrix's arrays, and keeps owned ones alive */ };

typedef struct spla_plan_info {
  uint32_t size;
  uint32_t flags;
  int32_t format; /* never AUTO */
  int32_t type;
  int32_t operation;
  int32_t values;
  int64_t rows;            /* of op(A), for every kind: the length of y in op(A) x */
  int64_t columns;         /* of op(A), for every kind: the length of x in op(A) x */
  int64_t bytes;           /* its own data and scratch, where the context computes */
  int64_t map_bytes;       /* beyond `bytes`: the map for updatable or external values */
  int64_t workspace_bytes; /* what a spla_product.workspace must hold */
  const char *reason;      /* what was chosen and why, for people; lives as long as the plan */
  int64_t parts;           /* see spla_plan_get_part */
  int32_t kind;            /* SPLA_KIND_* */
  int32_t reserved;        /* zero */
} spla_plan_info;

/* Describes the plan. Never blocks. */
spla_status spla_plan_get_info(const spla_plan *plan, spla_plan_info *info);

/* Consecutive rows of op(A) that a plan stores in one way. For SPLA_KIND_DENSE_TIMES_SPARSE, which
 * stores the transpose, they are columns of op(A). */
typedef struct spla_plan_part {
  uint32_t size;
  uint32_t flags; /* none yet */
  int64_t first_row;
  int64_t rows;
  const char *encoding; /* a short name, for people: any release may change it. Static */
} spla_plan_part;

/* Describes part `index`, from 0 to below spla_plan_info.parts. In order, the parts cover all the
 * rows. Never blocks. */
spla_status spla_plan_get_part(const spla_plan *plan, int64_t index, spla_plan_part *part);

/* Replaces the values of an updatable plan and its clones; no address changes, so captured graphs
 * stay valid. `values` is one column of spla_matrix_info.entries elements, in the order in which
 * the matrix was given. The caller keeps it, and orders the update against products on other
 * streams. Asynchronous from the context's memory; from host memory to a GPU it blocks. */
spla_status spla_plan_update_values(spla_plan *plan, const spla_dense *values, void *stream);

/* ---- Products -------------------------------------------------------------------------------- */

/* y = alpha op(A) x + beta y, for contiguous vectors of the plan's type where the context computes.
 * With beta = 0, y is not read; with alpha = 0, the product does not reach y, even if it is NaN.
 * x and y must not overlap. The caller keeps both. Asynchronous; never allocates. */
spla_status spla_spmv(spla_plan *plan, double alpha, const void *x, double beta, void *y,
                      void *stream);

/* spla_product.flags */
enum {
  /* Allow floating-point atomics, and so bits that may differ from run to run. */
  SPLA_PRODUCT_ALLOW_ATOMICS = 1
};

/* Column by column, with .* for the product of elements:
 *
 *   out = alpha (row_scale .* (op(A) x) + diagonal .* diagonal_operand) + beta y
 *   dot[batch * columns + column] = the sum of conj(dot_operand) .* out, as stored
 *
 * With SPLA_KIND_DENSE_TIMES_SPARSE it is out = alpha x op(A) + beta y, and the fields from
 * row_scale to dot must be NULL.
 *
 * With a gate, block k of A is gate[k] times its values, rounded to their type. Where gate[k] is
 * zero the block is stored zeros, whatever its values are.
 *
 * The operands' width, batches, strides and alignment choose the kernel, so the last bits may
 * depend on them.
 *
 * The product has as many batches as `out`. Every other view has that many, or one that all share.
 * Batches share A's pattern; they have separate values if `values` has batches.
 *
 * Inputs may overlap each other. `out`, `dot` and the workspace overlap nothing, except that y,
 * diagonal_operand and dot_operand may each be the very same view as `out`. The first two then mean
 * its old values, and dot_operand its new ones, which gives a squared norm. */
typedef struct spla_product {
  uint32_t size;
  uint32_t flags;
  const spla_dense *x;
  const spla_dense *y;      /* may be NULL if `out` is given and `beta` is NULL */
  const spla_dense *out;    /* NULL: y */
  const void *alpha;        /* NULL: 1 */
  const void *beta;         /* NULL: 0 */
  int32_t scalar_type;      /* of alpha and beta; default, and on the device always, the sum type */
  int32_t scalar_memory;    /* default: the host. Device scalars are read when the product runs */
  const spla_dense *values; /* for external values only: one column, in the matrix's order */
  void *workspace;          /* aligned to 16, where the context computes. NULL: the plan's own */
  int64_t workspace_bytes;
  const spla_dense *row_scale;        /* one column, as long as out's. NULL: ones */
  const spla_dense *diagonal;         /* one column, as long as out's. NULL: no such term */
  const spla_dense *diagonal_operand; /* of out's shape. NULL: x, which needs a square op(A) */
  const spla_dense *dot_operand;      /* of out's shape. NULL: no dot product */
  void *dot; /* with dot_operand: packed numbers of the sum type, where the context computes */
  /* With SPLA_OPTION_GATED: one column and one batch of the sum type, an element for each block in
   * the matrix's order. NULL: ones */
  const spla_dense *gate;
} spla_product;

/* The general product. The caller keeps every array, and keeps it valid until the product has run.
 * Asynchronous; never allocates. */
spla_status spla_multiply(spla_plan *plan, const spla_product *product, void *stream);

/* The workspace that spla_csr_multiply needs. Reads no array; never blocks. */
spla_status spla_csr_workspace_bytes(spla_context *context, const spla_sparse *csr,
                                     int32_t operation, int64_t *bytes);

/* The general product with no plan, for CSR arrays that are used once. They must be where the
 * context computes, and `product` must carry a workspace. On a GPU, validation would block, so
 * `csr` must have SPLA_SPARSE_TRUSTED; and a transposed product, or one with a stored triangle,
 * needs SPLA_PRODUCT_ALLOW_ATOMICS. The caller keeps every array. Asynchronous; never allocates. */
spla_status spla_csr_multiply(spla_context *context, const spla_sparse *csr, int32_t operation,
                              const spla_product *product, void *stream);

/* spla_sampled_product.flags */
enum { SPLA_SAMPLED_CONJUGATE_LEFT = 1, SPLA_SAMPLED_CONJUGATE_RIGHT = 2 };

/* For each entry k of A, in the order in which the matrix was given:
 *
 *   out[k] = alpha (the sum over j of left(row of k, j) right(j, column of k)) + beta y[k]
 *
 * Each duplicate gets the whole value, and a stored triangle gives only the positions that it
 * stores. Batches, scalars and overlaps are as in spla_product: y may be the very same view as
 * `out`, and nothing is summed over batches. It is fastest where j has a stride of 1 in both.
 *
 * Of a BSR matrix, every element of every block is an entry, so `out` is laid out like the values:
 * this is the gradient of a layer's weights. Beyond the matrix's edge the sum is zero. */
typedef struct spla_sampled_product {
  uint32_t size;
  uint32_t flags;
  const spla_dense *left;  /* A's rows by any inner size, which may be zero */
  const spla_dense *right; /* the inner size by A's columns */
  const spla_dense *y;     /* of out's shape; may be NULL if `out` is given and `beta` is NULL */
  const spla_dense *out;   /* one column of spla_matrix_info.entries elements. NULL: y */
  const void *alpha;       /* NULL: 1 */
  const void *beta;        /* NULL: 0 */
  int32_t scalar_type;
  int32_t scalar_memory;
  /* BSR only, as in spla_product, but it needs no option: alpha is alpha gate[k] in block k. */
  const spla_dense *gate;
} spla_sampled_product;

/* The product of a SPLA_KIND_SAMPLED plan. The caller keeps every array, and keeps it valid until
 * the product has run. Asynchronous; never allocates. */
spla_status spla_multiply_sampled(spla_plan *plan, const spla_sampled_product *product,
                                  void *stream);

/* ---- Softmax --------------------------------------------------------------------------------- */

/* spla_softmax_operands.flags */
enum { SPLA_SOFTMAX_CAUSAL = 1 /* entries whose column exceeds their row are masked */ };

/* Each view is one column of spla_matrix_info.entries elements of a real type, laid out like the
 * matrix's values. There are as many batches as `out` has; an input has that many, or one. `out`
 * may be the very same view as an input, and otherwise overlaps nothing. Entries that are masked or
 * beyond the matrix's edge take no part, and become zero. A score of -Inf counts as masked, for any
 * scale. Duplicate blocks count separately. */
typedef struct spla_softmax_operands {
  uint32_t size;
  uint32_t flags;
  const spla_dense *x;        /* the scores; for the gradient, the softmax's result */
  const spla_dense *gradient; /* for the gradient only: that of the softmax's result */
  const spla_dense *out;
  double scale; /* zero means zero; Inf and NaN are refused */
  /* NULL, or a bit for each entry, where the context computes: entry k takes part if bit k % 8 of
   * mask[k / 8] is set. All batches share it. */
  const uint8_t *mask;
} spla_softmax_operands;

/* out[k] = exp(scale x[k]) / (the sum of exp(scale x) over the row of k), for a SPLA_KIND_SOFTMAX
 * plan. The caller keeps every array. Asynchronous; never allocates. */
spla_status spla_softmax(spla_plan *plan, const spla_softmax_operands *operands, void *stream);

/* out[k] = scale x[k] (gradient[k] - the sum of x .* gradient over the row of k): the gradient of
 * the scores. The caller keeps every array. Asynchronous; never allocates. */
spla_status spla_softmax_gradient(spla_plan *plan, const spla_softmax_operands *operands,
                                  void *stream);

/* ---- Vectors --------------------------------------------------------------------------------- */

/* Here a vector is a view of one column and one batch, where the context computes. Those of one
 * call have the same length and type: f32, f64 or a complex type. A view that names no type has
 * that of the first one that does, else f64. `out` may be the very same view as an input, and
 * otherwise overlaps none. The caller keeps every array. */

/* out = alpha x + beta y. The scalars have the vectors' type, and NULL means 1. `scalar_memory`
 * says where they are, by default on the host; on the device they are read when the call runs. A
 * vector whose scalar is zero is not read, and y may be NULL for no such term. Asynchronous; never
 * allocates. */
spla_status spla_vector_axpby(spla_context *context, const void *alpha, const spla_dense *x,
                              const void *beta, const spla_dense *y, const spla_dense *out,
                              int32_t scalar_memory, void *stream);

/* out[i] = x[i] y[i]. Asynchronous; never allocates. */
spla_status spla_vector_multiply(spla_context *context, const spla_dense *x, const spla_dense *y,
                                 const spla_dense *out, void *stream);

/* out[i] = min(max(x[i], lower[i]), upper[i]), for real types. A NULL bound is none, and a stride
 * of zero gives all elements one bound. A NaN in x or in a bound gives NaN. Asynchronous; never
 * allocates. */
spla_status spla_vector_clamp(spla_context *context, const spla_dense *x, const spla_dense *lower,
                              const spla_dense *upper, const spla_dense *out, void *stream);

/* Norms of absolute values. Squares that would overflow or vanish do not spoil the 2-norm. A NaN
 * makes each of them NaN. */
enum { SPLA_NORM_2 = 0, SPLA_NORM_MAX = 1, SPLA_NORM_1 = 2 };

enum { SPLA_REDUCTION_WORKSPACE_BYTES = 32768 };

/* The sum of conj(x[i]) y[i], as one number of the vectors' type.
 *
 * With a NULL `workspace`, `result` is in host memory, and the call blocks. Otherwise both are
 * where the context computes, and the call is asynchronous and never allocates. The workspace has
 * SPLA_REDUCTION_WORKSPACE_BYTES, is aligned to 16, and may hold anything. */
spla_status spla_vector_dot(spla_context *context, const spla_dense *x, const spla_dense *y,
                            void *result, void *workspace, void *stream);

/* The same for a SPLA_NORM_*, which is a float for f32 and complex64, and otherwise a double. */
spla_status spla_vector_norm(spla_context *context, const spla_dense *x, int32_t norm, void *result,
                             void *workspace, void *stream);

/* ---- Batches of dense matrices --------------------------------------------------------------- */

/* These exist in every build. On a GPU they call cuBLAS, which is opened on first use, and whose
 * bits they give. On the CPU they call Eigen. */

/* Returns SPLA_OK if the context can run the calls below. On a GPU it opens cuBLAS, or gives
 * SPLA_ERROR_LIBRARY_ABSENT and a message that says where it looked. May block, so call it before
 * a graph captures one of them. */
spla_status spla_check_batched_support(spla_context *context);

/* spla_batched_operands.flags, for spla_batched_trsm. spla_batched_getrf takes the last one. */
enum {
  SPLA_BATCHED_UPPER = 1,         /* read a's upper triangle, not its lower one */
  SPLA_BATCHED_UNIT_DIAGONAL = 2, /* take a's diagonal as ones */
  SPLA_BATCHED_RIGHT = 4,         /* solve X op(a) = alpha out */
  /* The caller vouches that the workspace is as a call of the same routine on the same views left
   * it. That saves the kernel which lists the matrices' addresses there. */
  SPLA_BATCHED_WORKSPACE_READY = 8
};

enum { SPLA_BATCHED_WORKSPACE_BYTES = 16 /* for each batch of `out` */ };

/* The views are where the context computes, and have one type: f32, f64 or a complex type. A view
 * that names none has that of the first one that does, else f64. There are as many batches as `out`
 * has; an input has that many, or one that all share. Rows, columns and batches are limited to
 * 2^31 - 1. `out`, `pivots`, `info` and the workspace overlap nothing. The caller keeps every
 * array. What a call does not use must be zero.
 *
 * A call is asynchronous if it can work in place, as it can on aligned matrices that are stored by
 * column, or all by row, with any positive distance between their columns or rows. Otherwise it
 * allocates copies, and blocks. */
typedef struct spla_batched_operands {
  uint32_t size;
  uint32_t flags;
  const spla_dense *a;
  const spla_dense *b;
  const spla_dense *out;
  const void *alpha;   /* in host memory. NULL: 1 */
  const void *beta;    /* in host memory. NULL: 0, but 1 for spla_batched_geam */
  int32_t scalar_type; /* default: that of the views */
  int32_t a_operation; /* SPLA_OPERATION_* */
  int32_t b_operation;
  int32_t reserved; /* zero */
  /* Packed, where the context computes, an element for each row of each batch of `out`. As in
   * LAPACK, row i was exchanged with row pivots[i] - 1, for each i in turn. One that names no row
   * is skipped. */
  int32_t *pivots;
  /* Where the context computes, an element for each batch: 0, or i + 1 where U(i, i) is zero. */
  int32_t *info;
  /* For trsm and getrf: aligned to 16, where the context computes. NULL: they allocate, and block
   */
  void *workspace;
  int64_t workspace_bytes;
} spla_batched_operands;

/* out = alpha op(a) op(b) + beta out. With beta = 0, out is not read. */
spla_status spla_batched_gemm(spla_context *context, const spla_batched_operands *operands,
                              void *stream);

/* out = alpha op(a) + beta op(b). A matrix whose scalar is zero is not read, and b may be NULL for
 * no such term. op(a) and op(b) may each be the very same view as `out`. */
spla_status spla_batched_geam(spla_context *context, const spla_batched_operands *operands,
                              void *stream);

/* Replaces `out` with the X of op(a) X = alpha out, for a triangular a. A zero on its diagonal
 * gives Infs or NaNs. With `pivots`, which it only reads, and without SPLA_BATCHED_RIGHT, it first
 * exchanges the rows of `out`. So two calls solve a system that spla_batched_getrf has factored. */
spla_status spla_batched_trsm(spla_context *context, const spla_batched_operands *operands,
                              void *stream);

/* Replaces each square matrix of `out` with L and U, where L U is that matrix with its rows
 * exchanged as `pivots` tells. L's diagonal of ones is not stored. It works in place only on
 * matrices that are stored by column. All of them are factored, singular ones too, which `info`
 * marks. If that is NULL the call blocks, and gives SPLA_ERROR_SINGULAR and a message with the
 * index of the first. */
spla_status spla_batched_getrf(spla_context *context, const spla_batched_operands *operands,
                               void *stream);

/* ---- Diagonals, norms and scaling of a matrix ------------------------------------------------ */

/* These see the whole matrix: both triangles, with duplicates added up. Their vectors are views of
 * one column and of the matrix's type, each in host memory or where the context computes, wherever
 * the matrix is. The caller keeps them. A norm of a complex matrix has a zero imaginary part. */

/* out[i] = A(i, i), for i below the smaller of its rows and columns. Blocks. */
spla_status spla_matrix_diagonal(const spla_matrix *matrix, const spla_dense *out, void *stream);

/* The SPLA_NORM_* of each row, or of each column. An empty one gives zero. Blocks. */
spla_status spla_matrix_row_norms(const spla_matrix *matrix, int32_t norm, const spla_dense *out,
                                  void *stream);
spla_status spla_matrix_column_norms(const spla_matrix *matrix, int32_t norm, const spla_dense *out,
                                     void *stream);

/* out[j] = the sum of weights[i] |A(i, j)|^2: the diagonal of A^H diag(weights) A, for a Jacobi
 * preconditioner. NULL weights are ones. Blocks. */
spla_status spla_matrix_gram_diagonal(const spla_matrix *matrix, const spla_dense *weights,
                                      const spla_dense *out, void *stream);

/* Makes diag(row_scale) A diag(column_scale), which the caller owns. NULL means ones. The result
 * has arrays of its own, with A's layout, memory and order of entries. A stored triangle needs
 * scales that keep its symmetry: equal ones, or for HERMITIAN each other's conjugates. Blocks. */
spla_status spla_matrix_scale(const spla_matrix *matrix, const spla_dense *row_scale,
                              const spla_dense *column_scale, void *stream, spla_matrix **scaled);

/* Makes the block-Jacobi preconditioner of a square matrix of f32, f64 or a complex type: a BSR
 * matrix, where the context computes, with the inverses of the diagonal blocks of `block_size` rows
 * (the last may have fewer). The caller owns it; its plan serves as spla_cg_system.m. It needs what
 * the spla_batched_* calls need. SPLA_ERROR_SINGULAR names a block that has no inverse. Blocks. */
spla_status spla_matrix_block_jacobi(const spla_matrix *matrix, int32_t block_size, void *stream,
                                     spla_matrix **inverse);

/* ---- Conjugate gradients --------------------------------------------------------------------- */

/* A solver of S x = b, for one Hermitian positive definite S and any number of b, one at a time. */
typedef struct spla_cg spla_cg;

/* Sets y from x, or queues that on `stream`, which need not be the caller's. Both are contiguous
 * vectors where the context computes, and only y may be written. Returns 0, or anything else to end
 * the solve with SPLA_ERROR_CALLBACK. It may call libspla, but not with this solver. */
typedef int32_t (*spla_linear_map)(void *user, const void *x, void *y, void *stream);

/* spla_cg_system.flags */
enum {
  /* A CUDA graph may capture `apply` and `precondition`: each only queues work on its stream, and
   * the same work every time. They are then not called for each iteration, which is much faster. */
  SPLA_CG_CAPTURE_CALLBACKS = 8
};

/* S = diag(diagonal) + P + A^H diag(weights) A, which is never formed. Any of the three terms may
 * be left out, but not both P and A. Or else S is what `apply` does, and has no such terms.
 *
 * The plans are of SPLA_KIND_MULTIPLY, of this context, and of one type: f32, f64 or a complex
 * type. Their values are not external. The solver clones them, so they may be destroyed, and an
 * update of their values reaches it. The vectors have that type too, and are where the context
 * computes. They are borrowed: they must outlive the solver, and may change between solves. */
typedef struct spla_cg_system {
  uint32_t size;
  uint32_t flags;
  const spla_plan *p;         /* square. For a plain S, this is all that is needed */
  const spla_plan *a;         /* any number of rows */
  const spla_plan *a_adjoint; /* needed with `a`: its SPLA_OPERATION_ADJOINT */
  const spla_dense *diagonal; /* an element for each row of S */
  const spla_dense *weights;  /* an element for each row of A. NULL: ones */
  spla_linear_map apply;      /* y = S x */
  void *apply_user;
  /* At most one preconditioner. Jacobi's divides by the real parts of these elements, which are S's
   * diagonal; see spla_matrix_diagonal and spla_matrix_gram_diagonal. A zero counts as one. */
  const spla_dense *jacobi;
  spla_linear_map precondition; /* y = M x, for a positive definite M near S's inverse */
  void *precondition_user;
  int64_t rows; /* of S, with `apply`. Otherwise that or zero */
  int32_t type; /* default: that of the plans, else f64 */
  /* For a series of related b: how many solves to remember, at most 32. A solve that may take
   * several iterations then first steps along the best combination of what those added to their
   * starts. Default: none */
  int32_t history;
  const spla_plan *m; /* the preconditioner M as a plan; see spla_matrix_block_jacobi */
} spla_cg_system;

/* Makes a solver, which the caller owns. It holds four or five vectors as long as x, `history` + 3
 * more if it has a history, and with `a` one as long as A x. Blocks. */
spla_status spla_cg_create(spla_context *context, const spla_cg_system *system, void *stream,
                           spla_cg **cg);

/* Gives up the caller's reference; NULL is ignored. See spla_context_destroy. */
void spla_cg_destroy(spla_cg *cg);

/* Hears the residual's norm as the iteration estimates it; x then holds the latest iterate. Returns
 * 0 to go on, or anything else to stop. It may call libspla, but not with this solver. */
typedef int32_t (*spla_cg_progress)(void *user, int64_t iterations, double residual);

/* spla_cg_options.flags */
enum {
  /* Start from x, unless S x is so large that b is lost in its rounding. Without this x is not
   * read, and the start is zero. */
  SPLA_CG_WARM_START = 1,
  /* Judge and report the iteration's estimate of the residual, and never compute b - S x at the
   * end. It saves a product, but the estimate can fall below what the type's precision allows. */
  SPLA_CG_ESTIMATED_RESIDUAL = 2,
  /* Clear the history first: after a change of S it only wastes an iteration of each solve. A
   * failed call and the last three outcomes below clear it too. */
  SPLA_CG_FORGET = 4
};

/* It has converged when |b - S x| <= max(relative_tolerance |b|, absolute_tolerance). */
typedef struct spla_cg_options {
  uint32_t size;
  uint32_t flags;
  double relative_tolerance; /* zero means zero */
  double absolute_tolerance; /* zero means zero */
  int64_t max_iterations;    /* default: 10 times the rows */
  int32_t norm;              /* SPLA_NORM_2 or SPLA_NORM_MAX */
  int32_t reserved;          /* zero */
  spla_cg_progress progress; /* optional. It changes no bit of a solve that it does not stop */
  void *progress_user;
  /* It is called after every so many iterations, the last included. Default: some 20 times a
   * second, which costs next to nothing. */
  int64_t progress_interval;
} spla_cg_options;

enum {
  SPLA_CG_UNFINISHED = 0, /* the call failed in another way */
  SPLA_CG_CONVERGED = 1,
  SPLA_CG_ITERATION_LIMIT = 2,
  SPLA_CG_STOPPED = 3,    /* by `progress` */
  SPLA_CG_STAGNATED = 4,  /* the true residual no longer falls: the tolerance is out of reach */
  SPLA_CG_INDEFINITE = 5, /* p^H S p < 0 for some p, or an element of `jacobi` is negative */
  SPLA_CG_BREAKDOWN = 6,  /* p^H S p = 0, as for a singular S; or M is not positive definite */
  SPLA_CG_NOT_FINITE = 7  /* an Inf or NaN came in, or arose */
};

typedef struct spla_cg_result {
  uint32_t size;
  int32_t outcome; /* SPLA_CG_CONVERGED and its like */
  int64_t iterations;
  double residual; /* the norm of b - S x, computed from the x that is returned */
  double b_norm;
} spla_cg_result;

/* Solves S x = b, for vectors of the solver's type, where the context computes. x overlaps neither
 * b nor the system's vectors. The caller keeps both. NULL options are a relative tolerance of 1e-5,
 * and `result` may be NULL. If b is zero, so is x. Equal calls after an equal history give equal
 * bits.
 *
 * SPLA_OK means converged. After any other outcome the status is SPLA_ERROR_NOT_CONVERGED, `result`
 * is filled, and x is the last iterate. Blocks. */
spla_status spla_cg_solve(spla_cg *cg, const spla_dense *b, const spla_dense *x,
                          const spla_cg_options *options, spla_cg_result *result, void *stream);

/* SPLA_CDEF_END */

#ifdef __cplusplus
}
#endif

#endif
