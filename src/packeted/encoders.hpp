// Each turns a range of rows into packets of one encoding.
#pragma once

#include <algorithm>

#include "formats/sorted_rows.hpp"
#include "packeted/packets.hpp"
#include "packeted/tuning.hpp"

namespace libspla::core {

// The columns from the least in use up to, not including, `end`.
struct ColumnWindow {
  int32_t begin = INT32_MAX, end = 0;

  int64_t size() const { return end > begin ? end - begin : 0; }
  void include(const SortedRows &matrix, int64_t row) {
    const int64_t length = matrix.length(row);
    if (length == 0) return;
    begin = std::min(begin, matrix.columns_of(row)[0]);
    end = std::max(end, matrix.columns_of(row)[length - 1] + 1);
  }
};

inline ColumnWindow column_window(const SortedRows &matrix, RowRange rows) {
  ColumnWindow window;
  for (int64_t row = rows.begin; row < rows.end; ++row) window.include(matrix, row);
  return window;
}

Packets encode_slices(const SortedRows &matrix, RowRange rows, const Tuning &tuning);

// The rows' window must fit shared memory.
Packets encode_resident(const SortedRows &matrix, RowRange rows, const Tuning &tuning);

// How the rows of a wide packet get accumulators.
struct AccumulatorRule {
  int64_t entries_each = 1;
  int64_t capacity = 0;

  // For packets of about this many entries.
  AccumulatorRule(int64_t packet_entries, const Tuning &tuning);
  int64_t count(int64_t row_length) const {
    if (row_length <= entries_each) return row_length == 0 ? 0 : 1;
    return std::min(divide_up(row_length, entries_each), capacity);
  }
};

// The rows' accumulators must not exceed the rule's capacity.
Packets encode_wide(const SortedRows &matrix, RowRange rows, const AccumulatorRule &rule,
                    const Tuning &tuning);

}  // namespace libspla::core
