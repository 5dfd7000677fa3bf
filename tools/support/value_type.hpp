// The library's value types, described at run time so that the command needs no templates on them.
#pragma once

#include <complex>
#include <cstdint>
#include <span>

namespace libspla::command {

struct ValueType {
  const char *name;
  int32_t code;  // SPLA_TYPE_*
  int64_t bytes;
  bool is_complex;
  double epsilon;
  double sum_epsilon;  // of the type in which products are summed
  double smallest_normal;
  double largest;
  std::complex<double> (*load)(const void *array, int64_t index);
  // Rounds to the type; a real type drops the imaginary part.
  void (*store)(void *array, int64_t index, std::complex<double> value);
};

std::span<const ValueType> value_types();
const ValueType &value_type(int32_t code);

}  // namespace libspla::command
