// The structure of op(A), sorted by row and column: on the host, for exports and the CPU's plans.
#pragma once

#include "formats/views.hpp"
#include "support/array.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core {

// Duplicates stay apart, in the caller's order, so that each can still get a new value.
struct SortedRows {
  int64_t rows = 0, columns = 0;
  Array<int64_t> offsets;
  Array<int32_t> indices;
  Array<int64_t> sources;  // see value_source.hpp

  int64_t entries() const { return offsets[rows]; }
  int64_t length(int64_t row) const { return offsets[row + 1] - offsets[row]; }
  OrderedRows view() const {
    return {{rows, columns, entries(), {offsets.data(), true}, {indices.data()}},
            {sources.data(), true}};
  }
};

// `host` is in host memory. A stored triangle is mirrored.
SortedRows sort_rows(const SparseView &host, bool transpose, ThreadPool &pool);

// The same with memory in proportion to the entries, however many rows there are: row i of the
// result is row row_numbers[i] of op(A), and the rows left out are empty.
SortedRows sort_some_rows(const SparseView &host, bool transpose, ThreadPool &pool,
                          Array<int32_t> &row_numbers);

}  // namespace libspla::core
