// Making and describing matrices.
#include "capi/handles.hpp"
#include "capi/sparse.hpp"
#include "capi/structs.hpp"
#include "formats/validate.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

spla_status create(const char *function, spla_context *context, const spla_sparse *arrays,
                   int32_t layout, Stream stream, spla_matrix **matrix) {
  return guard_creation(function, matrix, "matrix", [&] {
    const std::shared_ptr<Context> &owner = non_null(context, "context").context;
    const Sparse sparse = read_sparse(*owner, arrays, layout);
    require_nothing_ignored(sparse);
    require_arrays(*owner, sparse, stream);
    // Host arrays too may be waiting for a copy on the stream.
    owner->compute().synchronize(stream);
    if (sparse.view.entries > loop_grain) owner->pool();
    if (!sparse.trusted) validate(*owner, sparse.view, stream);
    auto handle = std::make_unique<spla_matrix>();
    handle->matrix = std::make_shared<Matrix>(owner, sparse.view, sparse.borrow, stream);
    return handle;
  });
}

}  // namespace

spla_status spla_matrix_from_csr(spla_context *context, const spla_sparse *csr, void *stream,
                                 spla_matrix **matrix) {
  return create(__func__, context, csr, SPLA_LAYOUT_CSR, stream, matrix);
}

spla_status spla_matrix_from_csc(spla_context *context, const spla_sparse *csc, void *stream,
                                 spla_matrix **matrix) {
  return create(__func__, context, csc, SPLA_LAYOUT_CSC, stream, matrix);
}

spla_status spla_matrix_from_coo(spla_context *context, const spla_sparse *coo, void *stream,
                                 spla_matrix **matrix) {
  return create(__func__, context, coo, SPLA_LAYOUT_COO, stream, matrix);
}

spla_status spla_matrix_from_bsr(spla_context *context, const spla_sparse *bsr, void *stream,
                                 spla_matrix **matrix) {
  return create(__func__, context, bsr, SPLA_LAYOUT_BSR, stream, matrix);
}

void spla_matrix_destroy(spla_matrix *matrix) { delete matrix; }

spla_status spla_matrix_get_info(const spla_matrix *matrix, spla_matrix_info *info) {
  return guard(__func__, [&] {
    const Matrix &source = *non_null(matrix, "matrix").matrix;
    const SparseView &view = source.view();
    uint32_t flags = 0;
    if (source.is_pattern()) flags |= SPLA_MATRIX_PATTERN;
    if (source.borrowed()) flags |= SPLA_MATRIX_BORROWED;
    if (view.block.by_column) flags |= SPLA_MATRIX_BLOCKS_BY_COLUMN;
    fill_struct(info,
                {.size = 0,
                 .flags = flags,
                 .rows = view.rows,
                 .columns = view.columns,
                 .entries = view.entries,
                 .bytes = source.bytes(),
                 .type = view.type,
                 .layout = view.layout,
                 .memory = view.on_device ? SPLA_MEMORY_DEVICE : SPLA_MEMORY_HOST,
                 .symmetry = view.symmetry,
                 .blocks = view.is_bsr() ? view.pattern().entries : 0,
                 .block_rows = view.is_bsr() ? view.block.rows : 0,
                 .block_columns = view.is_bsr() ? view.block.columns : 0},
                "info");
  });
}
