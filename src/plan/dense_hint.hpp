// The dense operands that a plan expects, and the room in which a GPU copies them row by row.
#pragma once

#include <algorithm>

#include "support/array.hpp"

namespace libspla::core {

struct DenseHint {
  int64_t columns = 1;
  bool column_major = false;
  bool least_scratch = false;  // the plan's bytes are capped, so more passes must do
};

// Row-major copies of some columns of X and of the result, in a plan's scratch.
struct Panels {
  int64_t x_rows, result_rows;
  int64_t columns;  // their bytes are a power of two, and at least 16

  // A cache line a row, or more while both fit into L2.
  static Panels sized(DenseHint hint, int64_t x_rows, int64_t result_rows, int64_t value_bytes) {
    constexpr uint64_t line_bytes = 128, cached_bytes = 16 << 20;
    const auto most = static_cast<int64_t>(
        std::bit_floor(std::max(line_bytes, cached_bytes / (x_rows + result_rows + 1))));
    const int64_t wanted = std::clamp(hint.columns, 16 / value_bytes, most / value_bytes);
    return {x_rows, result_rows, static_cast<int64_t>(std::bit_ceil<uint64_t>(wanted))};
  }

  // Each panel's worth of columns must repay two more launches, and most of what is copied be used.
  bool may_pay(DenseHint hint, int64_t entries) const {
    constexpr int64_t least_products = 1 << 22;
    return hint.column_major && hint.columns > 1 && !hint.least_scratch &&
           entries >= divide_up(least_products, std::min(hint.columns, columns)) &&
           x_rows + result_rows <= 2 * entries;
  }
};

}  // namespace libspla::core
