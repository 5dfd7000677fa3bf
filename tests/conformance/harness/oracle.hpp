// What a product should give, worked out by Eigen in complex<double>.
#pragma once

#include <memory>

#include "samples.hpp"

namespace conformance {

struct Expected {
  Scalars values;
  std::vector<double> tolerances;  // none: the values are exact
};

// Fails, naming the first wrong element. Where a NaN or Inf takes part in a sum, either will do.
void expect_close(const Scalars &actual, const Expected &expected);

class Oracle {
 public:
  Oracle(const Sample &sample, int32_t type, int32_t operation);

  int64_t rows() const;
  int64_t columns() const;

  // alpha op(A) x + beta y, after rounding x and y to the type. They hold `width` columns, one
  // after another.
  Expected product(const Scalars &x, Scalar alpha = 1, Scalar beta = 0, const Scalars &y = {},
                   int64_t width = 1) const;

  // op(A) with both triangles and summed duplicates, sorted as the layout is.
  Sample canonical(int32_t layout) const;

 private:
  struct Matrices;
  int32_t type_;
  std::shared_ptr<const Matrices> matrices_;
};

}  // namespace conformance
