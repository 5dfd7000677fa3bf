// One checked product with one column, as a back end receives it, and its typed views.
#pragma once

#include "formats/value_source.hpp"

namespace libspla::core {

// A number, or where the product will find it when it runs.
struct Scalar {
  Number value{0, 0};
  const void *on_device = nullptr;
};

// out = alpha op(A) x + beta y. Strides count elements.
struct Product {
  const void *x = nullptr;
  const void *y = nullptr;
  void *out = nullptr;
  int64_t x_stride = 1, y_stride = 1, out_stride = 1;
  Scalar alpha, beta;
  ValueSource values;  // in the kernel's own order; only a CSR kernel takes a stride or null
  void *workspace = nullptr;
};

template <class T>
struct Input {
  const T *data;
  int64_t stride;

  explicit Input(const Product &product)
      : data(static_cast<const T *>(product.x)), stride(product.x_stride) {}
  SPLA_HOST_DEVICE T operator[](int64_t column) const { return data[column * stride]; }
};

// Every kernel ends each row with exactly one call of store.
template <class T>
class Output {
 public:
  explicit Output(const Product &product)
      : y_(static_cast<const T *>(product.y)),
        out_(static_cast<T *>(product.out)),
        y_stride_(product.y_stride),
        out_stride_(product.out_stride),
        device_alpha_(static_cast<const Sum<T> *>(product.alpha.on_device)),
        device_beta_(static_cast<const Sum<T> *>(product.beta.on_device)),
        alpha_(from_number<Sum<T>>(product.alpha.value)),
        beta_(from_number<Sum<T>>(product.beta.value)) {}

  SPLA_HOST_DEVICE void store(int64_t row, Sum<T> sum) const {
    const Sum<T> alpha = device_alpha_ == nullptr ? alpha_ : *device_alpha_;
    const Sum<T> beta = device_beta_ == nullptr ? beta_ : *device_beta_;
    Sum<T> result = is_zero(alpha) ? Sum<T>{} : scaled(alpha, sum);
    if (!is_zero(beta)) result += scaled(beta, widen(y_[row * y_stride_]));
    out_[row * out_stride_] = narrow<T>(result);
  }

 private:
  SPLA_HOST_DEVICE static bool is_zero(Sum<T> factor) {
    if constexpr (is_complex<T>) {
      return factor.re == 0 && factor.im == 0;
    } else {
      return factor == 0;
    }
  }

  // A real factor scales each part alone, so that its zero imaginary part never meets an Inf.
  SPLA_HOST_DEVICE static Sum<T> scaled(Sum<T> factor, Sum<T> value) {
    if constexpr (is_complex<T>) {
      if (factor.im == 0) return {factor.re * value.re, factor.re * value.im};
    }
    return factor * value;
  }

  const T *y_;
  T *out_;
  int64_t y_stride_, out_stride_;
  const Sum<T> *device_alpha_, *device_beta_;
  Sum<T> alpha_, beta_;
};

}  // namespace libspla::core
