// Values of the six types, chosen at run time: tests compute in complex<double> and convert to and
// from the library's bytes, so that no test is a template.
#pragma once

#include <spla.h>

#include <complex>
#include <cstdint>
#include <vector>

namespace conformance {

using Scalar = std::complex<double>;
using Scalars = std::vector<Scalar>;
using Bytes = std::vector<unsigned char>;

// Bytes of this value make a NaN in every type, and -1 in an index.
constexpr unsigned char kPoison = 0xFF;

struct Type {
  int32_t id;
  const char *name;
  size_t bytes;
  bool is_complex;
  double epsilon;
  int32_t sum_type;

  size_t alignment() const { return is_complex ? bytes / 2 : bytes; }
};

const std::vector<int32_t> &all_types();
const Type &describe(int32_t type);

// A real type drops the imaginary part.
void store(int32_t type, Scalar value, unsigned char *destination);
Scalar load(int32_t type, const unsigned char *source);
Bytes encode(int32_t type, const Scalars &values);
Scalars decode(int32_t type, const Bytes &bytes);
Scalars rounded(int32_t type, const Scalars &values);

Bytes encode_indices(int32_t index_type, int32_t base, const std::vector<int64_t> &indices);

// Of either sign and at least 1/4, so that no term of a sum hides in the tolerance.
Scalars random_values(int64_t count, uint64_t seed);

// Small multiples of 1/8: a few of them add up exactly in every type.
Scalars coarse_values(int64_t count, uint64_t seed);

}  // namespace conformance
