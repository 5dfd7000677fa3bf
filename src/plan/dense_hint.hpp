// The dense operands that a plan expects, and whether a GPU should first copy them row by row.
#pragma once

#include <algorithm>

#include "support/array.hpp"

namespace libspla::core {

struct DenseHint {
  int64_t columns = 1;
  bool column_major = false;
};

// Row-major copies of some columns of X and of the result, in a plan's scratch.
struct Panels {
  static constexpr int64_t most_row_bytes = 128;
  static constexpr int64_t least_products = 1 << 22;  // fewer do not repay two more launches

  int64_t x_rows, result_rows;
  int64_t row_bytes;  // a power of two, and at least 16

  static bool may_pay(DenseHint hint, int64_t entries) {
    return hint.column_major && hint.columns > 1 && entries >= least_products / hint.columns;
  }
  static int64_t row_bytes_for(DenseHint hint, int64_t value_bytes) {
    const int64_t bytes = std::min(hint.columns, most_row_bytes / value_bytes) * value_bytes;
    return static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max<int64_t>(bytes, 16)));
  }
};

}  // namespace libspla::core
