// One checked product with several columns, as a back end receives it.
#pragma once

#include "plan/product.hpp"

namespace libspla::core {

// In elements, from one column to the next; 0 for an operand that is not there.
struct ColumnStrides {
  int64_t x = 0, y = 0, out = 0, diagonal_operand = 0, dot_operand = 0;
};

// The columns share the first one's scalars, values, workspace, row_scale and diagonal. Their dot
// products lie side by side.
struct ColumnBlock {
  Product first;
  int32_t type = SPLA_TYPE_F64;
  int64_t columns = 1;
  ColumnStrides strides;

  Product column(int64_t index) const;

  // Up to `count` columns.
  ColumnBlock part(int64_t first_column, int64_t count) const;

  // One row from `first_column` on, as if it were a column, so that an Output can store along it.
  // It has no x and no dot product.
  Product along_row(int64_t row, int64_t first_column) const;

  ColumnBlock without_dot() const {
    ColumnBlock rest = *this;
    rest.first = first.without_dot();
    rest.strides.dot_operand = 0;
    return rest;
  }
};

}  // namespace libspla::core
