#include "formats/block_export.hpp"

#include <algorithm>

#include "support/types.hpp"

namespace libspla::core {
namespace {

// The blocks that hold the entries, sorted and with no values.
SummedEntries find_blocks(const SummedEntries &entries, BlockShape shape) {
  SummedEntries blocks;
  Array<int32_t> &columns = blocks.columns;
  for (int64_t k = 0; k < entries.count();) {
    const int32_t block_row = entries.rows[k] / shape.rows;
    for (; k < entries.count() && entries.rows[k] / shape.rows == block_row; ++k) {
      const int32_t column = entries.columns[k] / shape.columns;
      if (std::ssize(columns) == blocks.count() || columns.back() != column)
        columns.push_back(column);
    }
    const auto first = columns.begin() + blocks.count();
    std::sort(first, columns.end());
    columns.erase(std::unique(first, columns.end()), columns.end());
    blocks.rows.resize(columns.size(), block_row);
  }
  return blocks;
}

void fill_blocks(const SummedEntries &entries, BlockShape shape, int64_t value_bytes,
                 SummedEntries &blocks) {
  int64_t bytes = 0;
  if (__builtin_mul_overflow(blocks.count(), shape.size() * value_bytes, &bytes)) {
    fail(SPLA_ERROR_OUT_OF_MEMORY, blocks.count(), " blocks of ", shape.rows, " x ", shape.columns,
         " are more than any memory holds; use smaller blocks");
  }
  blocks.values.assign(bytes, 0);
  int64_t first = 0, end = 0;  // the blocks of the entry's block row
  for (int64_t k = 0; k < entries.count(); ++k) {
    const int32_t row = entries.rows[k], column = entries.columns[k];
    if (first == end || blocks.rows[first] != row / shape.rows) {
      first = end;
      while (end < blocks.count() && blocks.rows[end] == blocks.rows[first]) ++end;
    }
    const int64_t block = first_where(
        first, end, [&](int64_t other) { return blocks.columns[other] >= column / shape.columns; });
    const int64_t place = block * shape.size() + row % shape.rows * shape.row_stride() +
                          column % shape.columns * shape.column_stride();
    std::memcpy(&blocks.values[place * value_bytes], &entries.values[k * value_bytes], value_bytes);
  }
}

}  // namespace

int64_t count_blocks(const Matrix &matrix, BlockShape shape, Stream stream) {
  return find_blocks(sum_entries(matrix, false, stream), shape).count();
}

void export_blocks(const Matrix &matrix, const ExportTarget &target, Stream stream) {
  const SummedEntries entries = sum_entries(matrix, false, stream);
  SummedEntries blocks = find_blocks(entries, target.block);
  require_room(target, blocks.count());
  if (target.values != nullptr)
    fill_blocks(entries, target.block, type_bytes(matrix.view().type), blocks);
  write_arrays(*matrix.context(), blocks, divide_up(matrix.view().rows, target.block.rows), target,
               stream);
}

}  // namespace libspla::core
