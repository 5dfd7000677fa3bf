#include "tools/support/value_type.hpp"

#include <spla.h>

#include <Eigen/Core>
#include <algorithm>
#include <limits>

namespace libspla::command {
namespace {

// The epsilon is passed in because Eigen 3.4 reports too small a one for its half type.
template <class Part, class Sum, int parts>
ValueType describe(const char *name, int32_t code, double epsilon) {
  using Limits = std::numeric_limits<Part>;
  return {
      .name = name,
      .code = code,
      .bytes = parts * static_cast<int64_t>(sizeof(Part)),
      .is_complex = parts == 2,
      .epsilon = epsilon,
      .sum_epsilon = std::numeric_limits<Sum>::epsilon(),
      .smallest_normal = static_cast<Sum>(Limits::min()),
      .largest = static_cast<Sum>(Limits::max()),
      .load = [](const void *array, int64_t index) -> std::complex<double> {
        const Part *element = static_cast<const Part *>(array) + index * parts;
        return {static_cast<Sum>(element[0]), parts == 2 ? static_cast<Sum>(element[1]) : 0};
      },
      .store =
          [](void *array, int64_t index, std::complex<double> value) {
            Part *element = static_cast<Part *>(array) + index * parts;
            element[0] = static_cast<Part>(static_cast<Sum>(value.real()));
            if (parts == 2) element[1] = static_cast<Part>(static_cast<Sum>(value.imag()));
          },
  };
}

}  // namespace

std::span<const ValueType> value_types() {
  static const ValueType types[] = {
      describe<double, double, 1>("f64", SPLA_TYPE_F64, 0x1p-52),
      describe<float, float, 1>("f32", SPLA_TYPE_F32, 0x1p-23),
      describe<double, double, 2>("complex128", SPLA_TYPE_COMPLEX128, 0x1p-52),
      describe<float, float, 2>("complex64", SPLA_TYPE_COMPLEX64, 0x1p-23),
      describe<Eigen::half, float, 1>("f16", SPLA_TYPE_F16, 0x1p-10),
      describe<Eigen::bfloat16, float, 1>("bf16", SPLA_TYPE_BF16, 0x1p-7),
  };
  return types;
}

const ValueType &value_type(int32_t code) {
  return *std::ranges::find(value_types(), code, &ValueType::code);
}

}  // namespace libspla::command
