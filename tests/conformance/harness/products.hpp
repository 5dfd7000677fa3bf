// Products in batches and from the left, and what they should give.
#pragma once

#include "checks.hpp"

namespace conformance {

struct BatchCounts {
  int64_t x = 1, y = 1, out = 1;
  int64_t values = 0;  // none: the plan's own
};

// out = kAlpha op(A) x + kBeta y, where each view has strides of its own.
struct Batches {
  Batches(const Case &test, int64_t width, const BatchCounts &counts);

  void expect_result() const;
  // The plan must be of the case's matrix.
  void check(const Plan &plan);

  const Case &test;
  int64_t width;
  Dense x, y, out, values;
  spla_product product = blank<spla_product>();
};

// For x op(A), from the reference's op(A)^T x^T. Dense values are column after column.
class ReversedOracle {
 public:
  ReversedOracle(const Case &test, const Sample &sample);

  // kAlpha x op(A) + kBeta y, where x has `height` rows.
  Expected product(const Scalars &x, const Scalars &y, int64_t height) const;

 private:
  Oracle transposed_;
};

// Row-major, then column-major in two batches, on a plan that has the values of `sample` or is
// given them as `values`.
void check_dense_times_sparse(const Case &test, const Plan &plan, const Sample &sample,
                              int64_t height, const spla_dense *values = nullptr);

}  // namespace conformance
