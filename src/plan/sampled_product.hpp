// One checked sampled product (SDDMM), as a back end receives it. Strides count elements.
#pragma once

#include "plan/product.hpp"

namespace libspla::core {

// Where each of the caller's entries lies, in the caller's order.
struct Positions {
  int64_t entries = 0;
  const int32_t *rows = nullptr;
  const int32_t *columns = nullptr;
};

// A line is a row of the left factor, or a column of the right one.
struct SampledFactor {
  const void *data = nullptr;
  int64_t line_stride = 0, inner_stride = 0, batch_stride = 0;
  bool conjugate = false;

  template <class T>
  SPLA_HOST_DEVICE const T *line(int64_t batch, int64_t index) const {
    return static_cast<const T *>(data) + (batch * batch_stride + index * line_stride);
  }

  template <class S>
  SPLA_HOST_DEVICE S as_used(S element) const {
    return conjugate ? conjugated(element) : element;
  }
};

// An element for each entry and batch.
struct EntryVector {
  void *data = nullptr;
  int64_t stride = 0, batch_stride = 0;

  template <class T>
  SPLA_HOST_DEVICE T &at(int64_t batch, int64_t entry) const {
    return static_cast<T *>(data)[batch * batch_stride + entry * stride];
  }
};

struct SampledProduct {
  int32_t type = SPLA_TYPE_F64;
  Positions positions;
  int64_t inner = 0, batches = 1;
  SampledFactor left, right;
  EntryVector y, out;
  Scalar alpha, beta;
  RowVector gate{};  // BSR only: an element of the sum type for each block, in the caller's order

  // Every kernel ends each entry of each batch with exactly one call of store.
  template <class T>
  SPLA_HOST_DEVICE void store(int64_t batch, int64_t entry, Sum<T> sum) const {
    const Sum<T> of_sum = alpha.now<Sum<T>>();
    const Sum<T> of_y = beta.now<Sum<T>>();
    sum = is_zero(of_sum) ? Sum<T>{} : scaled(of_sum, sum);
    if (!is_zero(of_y)) sum += scaled(of_y, widen(y.at<T>(batch, entry)));
    out.at<T>(batch, entry) = narrow<T>(sum);
  }
};

}  // namespace libspla::core
