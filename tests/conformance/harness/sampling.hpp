// A sampled product, and what it should give.
#pragma once

#include "checks.hpp"

namespace conformance {

struct SamplingShape {
  int64_t inner = 1;
  int64_t left_batches = 1, right_batches = 1, y_batches = 1, out_batches = 1;
  // Otherwise the inner index has a stride of 1 in both factors, and y and out are packed.
  bool strided = false;
  // Each line of both factors starts at a multiple of 16 bytes, and NaN follows it.
  bool aligned = false;
};

struct Sampling {
  // The entries are in the order of the matrix's arrays.
  Sampling(const Case &test, Sample entries, const SamplingShape &shape);

  // With the flags of `product`.
  Expected expected(Scalar alpha = kAlpha, Scalar beta = kBeta) const;

  // Runs the product, which must still have kAlpha and kBeta, and returns the bits of `out`.
  Bytes check(const Plan &plan);
  spla_status run(const Plan &plan) const;

  const Case &test;
  Sample given;
  int64_t inner;
  Dense left, right, y, out;
  spla_sampled_product product = blank<spla_sampled_product>();
};

}  // namespace conformance
