// Consecutive rows of a product's result, between their summing and their storing.
#pragma once

#include "plan/product.hpp"

namespace libspla::core::cpu {

// The sums lie in `out` itself where they are the whole product, and otherwise in the buffer.
template <class T>
class ResultRows {
 public:
  ResultRows(const Product &product, int64_t first, int count, Sum<T> *buffer)
      : product_(product),
        first_(first),
        count_(count),
        in_place_(!is_half<T> && product.out_stride == 1 && !product.has_epilogue() &&
                  product.alpha.value.re == 1 && product.alpha.value.im == 0 &&
                  is_zero(product.beta.value)),
        sums_(in_place_ ? static_cast<Sum<T> *>(product.out) + first : buffer) {}

  Sum<T> *sums() const { return sums_; }

  void store() const {
    if (in_place_) return;
    if constexpr (std::is_floating_point_v<T>) {
      if (store_packed()) return;
    }
    const Output<T> output(product_);
    for (int row = 0; row < count_; ++row) output.store(first_ + row, sums_[row]);
  }

 private:
  // What Output does, in loops that the compiler can vectorise.
  bool store_packed() const {
    const T alpha = from_number<T>(product_.alpha.value);
    const T beta = from_number<T>(product_.beta.value);
    if (product_.has_epilogue() || alpha == 0 || product_.out_stride != 1 ||
        (beta != 0 && product_.y_stride != 1)) {
      return false;
    }
    for (int row = 0; row < count_; ++row) sums_[row] *= alpha;
    if (beta != 0) {
      const T *y = static_cast<const T *>(product_.y) + first_;
      for (int row = 0; row < count_; ++row) sums_[row] += beta * y[row];
    }
    std::memcpy(static_cast<T *>(product_.out) + first_, sums_, count_ * sizeof(T));
    return true;
  }

  const Product &product_;
  int64_t first_;
  int count_;
  bool in_place_;
  Sum<T> *sums_;
};

}  // namespace libspla::core::cpu
