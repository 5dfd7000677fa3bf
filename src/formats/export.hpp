// A matrix's entries, sorted and summed, in host memory.
#pragma once

#include "formats/matrix.hpp"
#include "support/array.hpp"

namespace libspla::core {

// Both triangles, with each position once.
struct SummedEntries {
  Array<int32_t> rows, columns;
  Array<char> values;  // of the matrix's type; a pattern's entries count as ones

  int64_t count() const { return std::ssize(rows); }
};

// Sorted by row and then column, or the other way round. Its memory is in proportion to the
// entries. Blocks.
SummedEntries sum_entries(const Matrix &matrix, bool by_column, Stream stream);

// The caller's arrays; null ones are not written.
struct ExportTarget {
  int32_t layout = SPLA_LAYOUT_COO;
  bool on_device = false, wide_offsets = false, wide_indices = false;
  int32_t base = 0;
  int64_t capacity = 0;
  void *offsets = nullptr, *row_indices = nullptr, *column_indices = nullptr, *values = nullptr;
  BlockShape block{};  // BSR only
};

// Refuses a target that cannot take this many entries, or blocks.
void require_room(const ExportTarget &target, int64_t count);

// `summed` is sorted by the target's lines. Blocks.
void write_arrays(Context &context, const SummedEntries &summed, int64_t line_count,
                  const ExportTarget &target, Stream stream);

// Writes nothing unless all of it fits. Blocks.
void export_arrays(const Matrix &matrix, const ExportTarget &target, Stream stream);

}  // namespace libspla::core
