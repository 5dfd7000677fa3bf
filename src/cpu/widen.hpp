// widen() for loops that the compiler should vectorise: inline, and with no branch.
#pragma once

#include <bit>

#include "support/values.hpp"

namespace libspla::core::cpu {

template <class T>
Sum<T> widen_inline(T value) {
  return widen(value);
}

// Moves the exponent to f32's bias. A subnormal number gets a leading one, which a subtraction
// takes away again, so no step meets a subnormal f32 and flushing those changes nothing.
inline float widen_inline(Half value) {
  constexpr uint32_t unit = 1U << 23;  // of the exponent
  constexpr uint32_t all_ones = 31 * unit, bias_gap = (127 - 15) * unit;
  const uint32_t shifted = (value.bits & 0x7FFFU) << 13;
  const uint32_t if_special = -static_cast<uint32_t>((shifted & all_ones) == all_ones);
  const uint32_t if_subnormal = -static_cast<uint32_t>((shifted & all_ones) == 0);
  const uint32_t biased = shifted + bias_gap + (if_special & bias_gap) + (if_subnormal & unit);
  const float magnitude =
      std::bit_cast<float>(biased) - std::bit_cast<float>(if_subnormal & (bias_gap + unit));
  return std::bit_cast<float>(std::bit_cast<uint32_t>(magnitude) | (value.bits & 0x8000U) << 16);
}

}  // namespace libspla::core::cpu
