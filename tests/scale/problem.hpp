// A matrix and its two vectors, which exist only on the GPU.
#pragma once

#include <spla.hpp>

#include "tests/scale/kernels.hpp"

namespace libspla::scale {

class Problem {
 public:
  // With at least `entries` entries.
  Problem(const Context &context, Pattern pattern, int64_t entries);

  const Shape &shape() const { return shape_; }
  int64_t csr_bytes() const;
  int64_t vector_bytes() const;

  // `context` may be any on the same GPU.
  Matrix borrow(const Context &context) const;
  void multiply(Plan &plan);
  // Multiplies, and throws unless every row is right. A transposed plan needs a square matrix.
  void check_product(Plan &plan);

 private:
  Context context_;
  Shape shape_;
  Buffer<std::byte> offsets_;
  Buffer<int32_t> column_indices_;
  Buffer<float> values_;
  Buffer<float> x_;
  Buffer<float> y_;
};

}  // namespace libspla::scale
