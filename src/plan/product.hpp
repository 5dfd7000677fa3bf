// One checked product with one column, as a back end receives it, and its typed views.
#pragma once

#include "formats/value_source.hpp"

namespace libspla::core {

template <class S>
SPLA_HOST_DEVICE bool is_zero(S factor) {
  if constexpr (is_complex<S>) {
    return factor.re == 0 && factor.im == 0;
  } else {
    return factor == 0;
  }
}

// A number, or where the product will find it when it runs.
struct Scalar {
  Number value{0, 0};
  const void *on_device = nullptr;

  template <class S>
  SPLA_HOST_DEVICE S now() const {
    return on_device == nullptr ? from_number<S>(value) : *static_cast<const S *>(on_device);
  }
};

// The same, already converted to the sum type, which spares a kernel that work.
template <class S>
struct TypedScalar {
  S given;
  const S *on_device;

  static TypedScalar of(const Scalar &scalar) {
    return {from_number<S>(scalar.value), static_cast<const S *>(scalar.on_device)};
  }
  SPLA_HOST_DEVICE S get() const { return on_device == nullptr ? given : *on_device; }
};

// A vector with an element for each row of the result, or null.
struct RowVector {
  const void *data = nullptr;
  int64_t stride = 1;
};

// out = alpha (row_scale .* (op(A) x) + diagonal .* diagonal_operand) + beta y, and
// *dot = the sum of conj(dot_operand) .* out. Strides count elements.
struct Product {
  const void *x = nullptr;
  const void *y = nullptr;
  void *out = nullptr;
  int64_t x_stride = 1, y_stride = 1, out_stride = 1;
  Scalar alpha, beta;
  ValueSource values;  // in the kernel's own order; only a CSR kernel takes a stride or null
  void *workspace = nullptr;
  RowVector row_scale, diagonal, diagonal_operand;
  RowVector dot_operand;  // if it begins at `out` it is `out`, and means the new values
  void *dot = nullptr;    // of the sum type

  bool has_epilogue() const {
    return row_scale.data != nullptr || diagonal.data != nullptr || dot_operand.data != nullptr;
  }
  // Whether the sums, of type S, are merely multiplied by a known alpha.
  template <class S>
  bool only_scales() const {
    return alpha.on_device == nullptr && beta.on_device == nullptr &&
           !is_zero(from_number<S>(alpha.value)) && is_zero(from_number<S>(beta.value)) &&
           !has_epilogue();
  }
  Product without_dot() const {
    Product rest = *this;
    rest.dot_operand = {};
    rest.dot = nullptr;
    return rest;
  }
};

// Elements a number of bytes apart. On a GPU an address then takes two instructions.
template <class T>
class Strided {
 public:
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;

  SPLA_HOST_DEVICE Strided(T *data, int64_t stride)
      : data_(reinterpret_cast<Byte *>(data)), stride_bytes_(stride * int64_t{sizeof(T)}) {}

  // Rows and columns fit 32 bits.
  SPLA_HOST_DEVICE T *address(int64_t index) const {
    return reinterpret_cast<T *>(data_ + int64_t{static_cast<uint32_t>(index)} * stride_bytes_);
  }
  SPLA_HOST_DEVICE T &operator[](int64_t index) const { return *address(index); }

 private:
  Byte *data_;
  int64_t stride_bytes_;
};

template <class T>
struct Input : Strided<const T> {
  explicit Input(const Product &product)
      : Strided<const T>(static_cast<const T *>(product.x), product.x_stride) {}
};

template <class T>
struct RowInput : Strided<const T> {
  explicit RowInput(RowVector vector)
      : Strided<const T>(static_cast<const T *>(vector.data), vector.stride) {}
  SPLA_HOST_DEVICE bool given() const { return this->address(0) != nullptr; }
};

// A row's term of the dot product.
template <class T>
class DotTerm {
 public:
  explicit DotTerm(const Product &product)
      : operand_(product.dot_operand), is_norm_(product.dot_operand.data == product.out) {}

  SPLA_HOST_DEVICE bool wanted() const { return operand_.given(); }

  SPLA_HOST_DEVICE Sum<T> operator()(int64_t row, T stored) const {
    const Sum<T> value = widen(stored);
    if (!is_norm_) return conjugated(widen(operand_[row])) * value;
    if constexpr (is_complex<T>) {
      // A fused multiply-add would leave a rounding error as the imaginary part.
      return {value.re * value.re + value.im * value.im, 0};
    } else {
      return value * value;
    }
  }

 private:
  RowInput<T> operand_;
  bool is_norm_;
};

// A real factor scales each part alone, so that its zero imaginary part never meets an Inf.
template <class S>
SPLA_HOST_DEVICE S scaled(S factor, S value) {
  if constexpr (is_complex<S>) {
    if (factor.im == 0) return {factor.re * value.re, factor.re * value.im};
  }
  return factor * value;
}

// Every kernel ends each row with exactly one call of store.
template <class T>
class Output {
 public:
  explicit Output(const Product &product)
      : out_(static_cast<T *>(product.out), product.out_stride),
        alpha_(from_number<Sum<T>>(product.alpha.value)),
        beta_(from_number<Sum<T>>(product.beta.value)),
        only_scales_(product.only_scales<Sum<T>>()),
        y_(static_cast<const T *>(product.y), product.y_stride),
        row_scale_(product.row_scale),
        diagonal_(product.diagonal),
        diagonal_operand_(product.diagonal_operand),
        dot_term_(product),
        device_alpha_(static_cast<const Sum<T> *>(product.alpha.on_device)),
        device_beta_(static_cast<const Sum<T> *>(product.beta.on_device)) {}

  // Returns the row's term of the dot product, or zero if none was asked for. Each step updates
  // `sum` in place, so that a kernel needs few registers for the path that it seldom takes.
  SPLA_HOST_DEVICE Sum<T> store(int64_t row, Sum<T> sum) const {
    if (only_scales_) {
      out_[row] = narrow<T>(scaled(alpha_, sum));
      return {};
    }
    if (row_scale_.given()) sum = widen(row_scale_[row]) * sum;
    if (diagonal_.given()) sum += widen(diagonal_[row]) * widen(diagonal_operand_[row]);
    const Sum<T> alpha = device_alpha_ == nullptr ? alpha_ : *device_alpha_;
    sum = is_zero(alpha) ? Sum<T>{} : scaled(alpha, sum);
    const Sum<T> beta = device_beta_ == nullptr ? beta_ : *device_beta_;
    if (!is_zero(beta)) sum += scaled(beta, widen(y_[row]));
    const T stored = narrow<T>(sum);
    out_[row] = stored;
    return dot_term_.wanted() ? dot_term_(row, stored) : Sum<T>{};
  }

 private:
  // The usual case's fields come first, so that a kernel finds them in one line of its parameters.
  Strided<T> out_;
  Sum<T> alpha_, beta_;
  bool only_scales_;
  Strided<const T> y_;
  RowInput<T> row_scale_, diagonal_, diagonal_operand_;
  DotTerm<T> dot_term_;
  const Sum<T> *device_alpha_, *device_beta_;
};

}  // namespace libspla::core
