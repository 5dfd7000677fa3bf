// Writing matrices, and CSR arrays, into the caller's arrays.
#include "capi/dense.hpp"
#include "capi/handles.hpp"
#include "capi/sparse.hpp"
#include "capi/structs.hpp"
#include "formats/block_export.hpp"
#include "formats/transpose.hpp"
#include "formats/validate.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

// Only where an array begins is checked: `capacity` may overstate what is needed.
ExportTarget read_target(Context &context, int32_t type, const spla_sparse_buffers *given,
                         int32_t layout, Stream stream) {
  const char *name = layout_name(layout);
  const spla_sparse_buffers buffers = read_struct(given, name);
  require_flags(buffers.flags, SPLA_SPARSE_BLOCKS_BY_COLUMN, name);
  require_not_negative(buffers.capacity, name, ".capacity");
  require_index_fields(buffers, layout, name);
  const ExportTarget target{.layout = layout,
                            .on_device = means_device(context, buffers.memory, name, ".memory"),
                            .wide_offsets = buffers.offset_type == SPLA_INDEX_64,
                            .wide_indices = buffers.index_type == SPLA_INDEX_64,
                            .base = buffers.index_base,
                            .capacity = buffers.capacity,
                            .offsets = buffers.offsets,
                            .row_indices = buffers.row_indices,
                            .column_indices = buffers.column_indices,
                            .values = buffers.values,
                            .block = read_block_fields(buffers, layout, name)};
  const auto require_start = [&](void *array, int64_t count, int64_t alignment, const char *field) {
    if (array == nullptr || count == 0) return;
    require_memory(context, array_extent(array, 1, 1, alignment, field), buffers.memory, field,
                   stream);
  };
  const int64_t index_bytes = target.wide_indices ? 8 : 4;
  require_start(target.offsets, 1, target.wide_offsets ? 8 : 4, "offsets");
  require_start(target.row_indices, target.capacity, index_bytes, "row_indices");
  require_start(target.column_indices, target.capacity, index_bytes, "column_indices");
  require_start(target.values, target.capacity, type_alignment(type), "values");
  return target;
}

spla_status export_as(const char *function, const spla_matrix *matrix,
                      const spla_sparse_buffers *buffers, int32_t layout, Stream stream) {
  return guard(function, [&] {
    const Matrix &source = *non_null(matrix, "matrix").matrix;
    const auto write = layout == SPLA_LAYOUT_BSR ? export_blocks : export_arrays;
    write(source, read_target(*source.context(), source.view().type, buffers, layout, stream),
          stream);
  });
}

// The arrays are read while those of the target are written.
void require_separate_target(Context &context, const SparseView &csr, const SparseExtents &given,
                             const ExportTarget &csc, Stream stream) {
  std::vector<Extent> others = {given.offsets, given.column_indices, given.values};
  const auto add = [&](const void *array, int64_t count, int64_t element_bytes, const char *name) {
    if (array == nullptr) return;
    const Extent extent = array_extent(array, count, element_bytes, 1, name);
    require_memory(context, extent, SPLA_MEMORY_DEFAULT, name, stream);
    require(std::ranges::none_of(others, [&](Extent other) { return overlap(extent, other); }),
            name, " overlaps another array; give it one of its own");
    others.push_back(extent);
  };
  add(csc.offsets, csr.columns + 1, csc.wide_offsets ? 8 : 4, "csc.offsets");
  add(csc.row_indices, csr.entries, csc.wide_indices ? 8 : 4, "csc.row_indices");
  add(csc.values, csr.entries, type_bytes(csr.type), "csc.values");
}

}  // namespace

spla_status spla_matrix_count_exported(const spla_matrix *matrix, void *stream, int64_t *entries) {
  return guard(__func__, [&] {
    int64_t &count = non_null(entries, "entries");
    count = sum_entries(*non_null(matrix, "matrix").matrix, false, stream).count();
  });
}

spla_status spla_matrix_count_blocks(const spla_matrix *matrix, int32_t block_rows,
                                     int32_t block_columns, void *stream, int64_t *blocks) {
  return guard(__func__, [&] {
    int64_t &count = non_null(blocks, "blocks");
    const Matrix &source = *non_null(matrix, "matrix").matrix;
    count = count_blocks(source, read_block_shape(block_rows, block_columns, 0, ""), stream);
  });
}

spla_status spla_matrix_to_csr(const spla_matrix *matrix, const spla_sparse_buffers *csr,
                               void *stream) {
  return export_as(__func__, matrix, csr, SPLA_LAYOUT_CSR, stream);
}

spla_status spla_matrix_to_csc(const spla_matrix *matrix, const spla_sparse_buffers *csc,
                               void *stream) {
  return export_as(__func__, matrix, csc, SPLA_LAYOUT_CSC, stream);
}

spla_status spla_matrix_to_coo(const spla_matrix *matrix, const spla_sparse_buffers *coo,
                               void *stream) {
  return export_as(__func__, matrix, coo, SPLA_LAYOUT_COO, stream);
}

spla_status spla_matrix_to_bsr(const spla_matrix *matrix, const spla_sparse_buffers *bsr,
                               void *stream) {
  return export_as(__func__, matrix, bsr, SPLA_LAYOUT_BSR, stream);
}

spla_status spla_matrix_to_dense(const spla_matrix *matrix, const spla_dense *dense, void *stream) {
  return guard(__func__, [&] {
    const Matrix &source = *non_null(matrix, "matrix").matrix;
    const int32_t type = source.view().type;
    const Dense view = read_host_dense(*source.context(), dense, type, "dense");
    require_shape(view, view.type, source.view().rows, source.view().columns);
    require_distinct_elements(view);
    require(type_is_complex(view.type) || !type_is_complex(type), "dense.type is ",
            type_name(view.type), " but the matrix is complex; use a complex type");
    const SummedEntries summed = sum_entries(source, false, stream);
    for (int64_t row = 0; row < view.rows; ++row) {
      for (int64_t column = 0; column < view.columns; ++column) {
        write_number(view.type, view.data, view.offset(row, column), {0, 0});
      }
    }
    for (int64_t k = 0; k < summed.count(); ++k) {
      write_number(view.type, view.data, view.offset(summed.rows[k], summed.columns[k]),
                   read_number(type, summed.values.data(), k));
    }
  });
}

spla_status spla_csr_to_csc(spla_context *context, const spla_sparse *csr,
                            const spla_sparse_buffers *csc, void *stream) {
  return guard(__func__, [&] {
    Context &owner = *non_null(context, "context").context;
    const Sparse sparse = read_sparse(owner, csr, SPLA_LAYOUT_CSR);
    const SparseView &view = sparse.view;
    const ExportTarget target = read_target(owner, view.type, csc, SPLA_LAYOUT_CSC, stream);
    require(view.symmetry == SPLA_SYMMETRY_GENERAL,
            "csr.symmetry must be SPLA_SYMMETRY_GENERAL; for both triangles, export a matrix");
    require(view.on_device == owner.has_gpu() && target.on_device == owner.has_gpu(),
            "the arrays are in host memory but the context computes on a GPU; use a CPU context");
    require(target.capacity >= view.entries ||
                (target.row_indices == nullptr && target.values == nullptr),
            "csc.capacity is ", target.capacity, " but must be at least csr.entries, ",
            view.entries);
    require_room(target, view.entries);
    require_separate_target(owner, view, require_arrays(owner, sparse, stream), target, stream);
    owner.compute().synchronize(stream);
    if (!owner.has_gpu() && view.entries > loop_grain) owner.pool();
    if (!sparse.trusted) validate(owner, view, stream);
    write_by_column(owner, view, target, stream);
  });
}
