// Non-owning views of sparse arrays, for host and device code alike.
#pragma once

#include "bsr/view.hpp"
#include "support/values.hpp"

namespace libspla::core {

// Offsets or indices of either width and base. Kernels take these at run time, so that they are
// templates on the value type alone.
struct IndexArray {
  const void *data = nullptr;
  bool wide = false;
  int32_t base = 0;

  SPLA_HOST_DEVICE int64_t raw(int64_t position) const {
    return wide ? static_cast<const int64_t *>(data)[position]
                : static_cast<const int32_t *>(data)[position];
  }
  SPLA_HOST_DEVICE int64_t operator[](int64_t position) const { return raw(position) - base; }
  SPLA_HOST_DEVICE int64_t element_bytes() const { return wide ? 8 : 4; }
  SPLA_HOST_DEVICE const void *address(int64_t position) const {
    return static_cast<const char *>(data) + position * element_bytes();
  }

  // In [0, limit) and, if `ascending`, not below the element before.
  SPLA_HOST_DEVICE bool is_valid(int64_t position, int64_t limit, bool ascending) const {
    const int64_t element = raw(position);
    return element >= base && element - base < limit &&
           !(ascending && position > 0 && element < raw(position - 1));
  }
};

SPLA_HOST_DEVICE void store_index(void *array, bool wide, int64_t position, int64_t index) {
  if (wide) {
    static_cast<int64_t *>(array)[position] = index;
  } else {
    static_cast<int32_t *>(array)[position] = static_cast<int32_t>(index);
  }
}

// An array to be filled, with base 0.
struct IndexTarget {
  void *data = nullptr;
  bool wide = false;

  SPLA_HOST_DEVICE void store(int64_t position, int64_t index) const {
    store_index(data, wide, position, index);
  }
  SPLA_HOST_DEVICE IndexArray view() const { return {data, wide}; }
};

// A matrix as the caller gave it. The array that the layout does not use is null.
struct SparseView {
  int32_t layout = SPLA_LAYOUT_COO;
  int32_t type = SPLA_TYPE_F64;
  int32_t symmetry = SPLA_SYMMETRY_GENERAL;
  bool on_device = false;
  int64_t rows = 0, columns = 0, entries = 0;
  IndexArray offsets, row_indices, column_indices;
  const void *values = nullptr;  // null: ones
  // BSR only. Its offsets and indices count blocks, and `entries` every element of them.
  BlockShape block{};

  bool is_bsr() const { return layout == SPLA_LAYOUT_BSR; }
  // What the offsets and indices describe, with no values: of BSR, an entry for each block.
  SparseView pattern() const {
    SparseView result = *this;
    result.values = nullptr;
    if (!is_bsr()) return result;
    result.layout = offsets.data != nullptr ? SPLA_LAYOUT_CSR : SPLA_LAYOUT_COO;
    result.rows = divide_up(rows, block.rows);
    result.columns = divide_up(columns, block.columns);
    result.entries = entries / block.size();
    result.block = {};
    return result;
  }

  // The rows of CSR or the columns of CSC.
  int64_t lines() const { return layout == SPLA_LAYOUT_CSC ? columns : rows; }
  const IndexArray &line_indices() const {
    return layout == SPLA_LAYOUT_CSC ? row_indices : column_indices;
  }
};

// The columns of a row come in any order.
struct CsrView {
  int64_t rows = 0, columns = 0, entries = 0;
  IndexArray offsets, indices;
};

// The structure of op(A). Each row is sorted by column; duplicates stay in the caller's order.
struct OrderedRows : CsrView {
  IndexArray sources;  // see value_source.hpp; null where entry k is the caller's entry k

  SPLA_HOST_DEVICE int64_t length(int64_t row) const { return offsets[row + 1] - offsets[row]; }
  SPLA_HOST_DEVICE int32_t column(int64_t k) const { return static_cast<int32_t>(indices[k]); }
  SPLA_HOST_DEVICE int64_t source(int64_t k) const {
    return sources.data == nullptr ? k + 1 : sources.raw(k);
  }
};

// CSR arrays as they are; CSC arrays as the CSR of the transpose.
inline CsrView lines_as_rows(const SparseView &view) {
  return {view.lines(), view.layout == SPLA_LAYOUT_CSC ? view.rows : view.columns, view.entries,
          view.offsets, view.line_indices()};
}

// Sorted by row. The rows with no entry are listed, since no entry leads to them.
struct CooView {
  int64_t rows = 0, entries = 0, empty_row_count = 0;
  const int32_t *row_indices = nullptr;
  const int32_t *column_indices = nullptr;
  const int32_t *empty_rows = nullptr;
  IndexArray offsets{};  // only for a GPU that expects several columns, which it multiplies as CSR
};

// The first position in [begin, end) for which `reached` holds, or end; it holds from there on.
template <class Predicate>
SPLA_HOST_DEVICE int64_t first_where(int64_t begin, int64_t end, const Predicate &reached) {
  while (begin < end) {
    const int64_t middle = begin + (end - begin) / 2;
    if (reached(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

// Counting one unit of work for each entry and one for each row's end: the rows that are complete
// after `work` units.
SPLA_HOST_DEVICE int64_t rows_done_after(const CsrView &csr, int64_t work) {
  return first_where(0, csr.rows,
                     [&](int64_t row) { return csr.offsets[row + 1] + row + 1 > work; });
}

}  // namespace libspla::core
