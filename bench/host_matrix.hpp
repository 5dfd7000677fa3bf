// A benchmark's matrix in full precision, made once and then rounded to each type.
#pragma once

#include <spla.hpp>

#include "bench/pattern.hpp"

namespace libspla::bench {

struct HostMatrix {
  Pattern pattern;
  Array<double> real;
  Array<double> imaginary;  // empty in a real matrix

  bool is_complex() const { return !imaginary.empty(); }
  std::complex<double> value(int64_t entry) const {
    return {real[entry], is_complex() ? imaginary[entry] : 0};
  }
};

// Standard normal values, so that no dictionary helps.
HostMatrix with_normal_values(Pattern pattern, bool is_complex);

// `matrix` has the type f64 or complex128.
HostMatrix exported(const Matrix &matrix);

HostMatrix transposed(const HostMatrix &matrix);

// Copies down the diagonal, up to about `entries`. Few distinct values are part of a matrix's
// nature and are kept; others are drawn afresh, since a truly large matrix would not repeat them.
HostMatrix tiled(const HostMatrix &tile, int64_t entries);

}  // namespace libspla::bench
