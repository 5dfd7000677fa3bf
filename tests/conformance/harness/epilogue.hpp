// A product with every fused epilogue, and what it should give.
#pragma once

#include "checks.hpp"

namespace conformance {

// Each operand has its own strides. A test may set fields of `product` to NULL, and point
// diagonal_operand and dot_operand at any of the views here.
struct Epilogue {
  explicit Epilogue(const Case &test, int64_t width = 1);
  Epilogue(const Case &test, const Placement &of_x, const Placement &of_out);

  // Resets the results, calls `run`, and checks them. Returns the bits of the dot products.
  Bytes check(const std::function<void()> &run);
  Bytes check(const Plan &plan);

  const Case &test;
  int64_t width;
  Dense x, y, out, row_scale, diagonal, diagonal_operand, dot_operand, dots;
  spla_product product = blank<spla_product>();

 private:
  Scalars values_of(const spla_dense *view) const;
  Expected expected_out() const;
  Expected expected_dots() const;
};

}  // namespace conformance
