// The block structure of op(A), for host and device code alike. The values stay where the caller
// has them, in the caller's order: a transpose only reads each block the other way.
#pragma once

#include <string>

#include "plan/dense_hint.hpp"
#include "support/values.hpp"

namespace libspla::core {

struct BlockShape {
  int32_t rows = 1, columns = 1;
  bool by_column = false;

  SPLA_HOST_DEVICE int64_t size() const { return int64_t{rows} * columns; }
  SPLA_HOST_DEVICE int64_t row_stride() const { return by_column ? 1 : columns; }
  SPLA_HOST_DEVICE int64_t column_stride() const { return by_column ? rows : 1; }
  // The same values as a block of the transpose.
  BlockShape transposed() const { return {columns, rows, !by_column}; }
};

// Each block row is sorted by column; duplicates stay in the caller's order. Edge blocks may reach
// beyond `rows` and `columns`, and what they hold there must never take part.
struct BsrView {
  int64_t rows = 0, columns = 0;  // in elements
  BlockShape shape;
  int64_t block_rows = 0, blocks = 0;
  const int32_t *offsets = nullptr;  // block_rows + 1
  const int32_t *indices = nullptr;
  const int32_t *places = nullptr;  // each block's number among the values; null where it is k
  bool conjugate = false;

  SPLA_HOST_DEVICE int64_t place(int64_t k) const { return places == nullptr ? k : places[k]; }
};

struct BsrOptions {
  DenseHint hint;  // of a sampled product, its columns are the usual inner size
  bool finite_inputs = false;
  bool tf32 = false;
  std::string &reason;  // the plan's, to which a back end may add what it chose
};

}  // namespace libspla::core
