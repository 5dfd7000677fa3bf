// All columns and batches of a checked product with no epilogue. Strides count elements, and are
// zero along an axis of one element.
#pragma once

#include "plan/product.hpp"

namespace libspla::core {

struct DenseOperand {
  void *data = nullptr;
  int64_t row_stride = 0, column_stride = 0, batch_stride = 0;
};

// out = alpha op(A) x + beta y. `out` is not empty.
struct BatchedProduct {
  int64_t columns = 1, batches = 1;
  DenseOperand x, y, out;
  DenseOperand values;  // one column in the caller's order; null for a pattern
  Scalar alpha, beta;
  void *workspace = nullptr;
};

}  // namespace libspla::core
