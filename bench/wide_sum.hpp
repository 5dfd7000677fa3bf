// A sum of products in long double, and how far from it a narrower type may land.
#pragma once

#include <cmath>
#include <complex>

#include "tools/support/value_type.hpp"

namespace libspla::bench {

inline double taxicab_norm(std::complex<double> value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

struct Expected {
  double real;
  double imaginary;
  double magnitude;  // the sum of the absolute products
  double relative_tolerance;

  Expected times(double factor) const {
    return {real * factor, imaginary * factor, magnitude * std::abs(factor), relative_tolerance};
  }

  bool admits(std::complex<double> value, const command::ValueType &type) const {
    const bool stays_in_range = magnitude <= type.largest;
    return !stays_in_range || taxicab_norm(value - std::complex(real, imaginary)) <=
                                  relative_tolerance * magnitude + type.smallest_normal;
  }
};

// factors(term) gives the pair of numbers to multiply.
template <class Factors>
Expected wide_sum(const command::ValueType &type, int64_t terms, const Factors &factors) {
  long double real = 0;
  long double imaginary = 0;
  double magnitude = 0;
  for (int64_t term = 0; term < terms; ++term) {
    const auto [a, x] = factors(term);
    const long double a_real = a.real();
    real += a_real * x.real();
    if (type.is_complex) {
      const long double a_imaginary = a.imag();
      real -= a_imaginary * x.imag();
      imaginary += a_real * x.imag() + a_imaginary * x.real();
    }
    magnitude += taxicab_norm(a) * taxicab_norm(x);
  }
  // x's signs are random, so rounding errors grow like the root of the length. The worst-case
  // bound, linear in the length, would let a long row lose whole entries unnoticed.
  const double growth = 4 + 2 * std::sqrt(terms);
  return {static_cast<double>(real), static_cast<double>(imaginary), magnitude,
          growth * type.sum_epsilon + type.epsilon};
}

}  // namespace libspla::bench
