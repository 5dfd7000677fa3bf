// CSR patterns on the host, and parallel ways to build them.
#pragma once

#include "bench/parallel.hpp"

namespace libspla::bench {

// Each row is sorted and has no duplicates.
struct Pattern {
  int64_t rows = 0;
  int64_t columns = 0;
  Array<int32_t> offsets;
  Array<int32_t> column_indices;

  int64_t entries() const { return std::ssize(column_indices); }
  int32_t length(int64_t row) const { return offsets[row + 1] - offsets[row]; }
};

// list_row appends a row's columns, in any order. It is called twice for each, and must agree.
using RowLister = std::function<void(int64_t row, std::vector<int32_t> &columns)>;
Pattern pattern_from_rows(int64_t rows, int64_t columns, const RowLister &list_row);

// The row of each entry: what COO has in place of offsets.
Array<int32_t> row_indices(const Pattern &pattern);

// A row and an item of that row, packed so that they sort in that order.
inline uint64_t row_key(int64_t row, int64_t item) {
  return static_cast<uint64_t>(row) << 32 | static_cast<uint64_t>(item);
}

// Ascending items for each row, as in CSR. Duplicates stay.
struct RowGroups {
  Array<int32_t> offsets;
  Array<int32_t> items;
};
RowGroups group_by_row(int64_t rows, const Array<uint64_t> &keys);

}  // namespace libspla::bench
