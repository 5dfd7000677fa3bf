#include "values.hpp"

#include <Eigen/Core>
#include <cstring>
#include <random>

namespace conformance {
namespace {

template <class Value>
void write_unaligned(Value value, unsigned char *destination) {
  std::memcpy(destination, &value, sizeof value);
}

template <class Value>
Value read_unaligned(const unsigned char *source) {
  Value value;
  std::memcpy(static_cast<void *>(&value), source, sizeof value);
  return value;
}

template <class Draw>
Scalars draw_values(int64_t count, uint64_t seed, Draw magnitude) {
  std::mt19937_64 random(seed);
  const auto part = [&] {
    const uint64_t bits = random();
    return (bits & 1) != 0 ? magnitude(bits >> 11) : -magnitude(bits >> 11);
  };
  Scalars values(count);
  for (Scalar &value : values) value = Scalar{part(), part()};
  return values;
}

}  // namespace

const std::vector<int32_t> &all_types() {
  static const std::vector<int32_t> types = {SPLA_TYPE_F32,       SPLA_TYPE_F64,
                                             SPLA_TYPE_COMPLEX64, SPLA_TYPE_COMPLEX128,
                                             SPLA_TYPE_F16,       SPLA_TYPE_BF16};
  return types;
}

const Type &describe(int32_t type) {
  static const Type types[] = {
      {SPLA_TYPE_F32, "f32", 4, false, 0x1p-23, SPLA_TYPE_F32},
      {SPLA_TYPE_F64, "f64", 8, false, 0x1p-52, SPLA_TYPE_F64},
      {SPLA_TYPE_COMPLEX64, "complex64", 8, true, 0x1p-23, SPLA_TYPE_COMPLEX64},
      {SPLA_TYPE_COMPLEX128, "complex128", 16, true, 0x1p-52, SPLA_TYPE_COMPLEX128},
      {SPLA_TYPE_F16, "f16", 2, false, 0x1p-10, SPLA_TYPE_F32},
      {SPLA_TYPE_BF16, "bf16", 2, false, 0x1p-7, SPLA_TYPE_F32}};
  return types[type - SPLA_TYPE_F32];
}

void store(int32_t type, Scalar value, unsigned char *destination) {
  const auto single = static_cast<float>(value.real());
  switch (type) {
    case SPLA_TYPE_F32: return write_unaligned(single, destination);
    case SPLA_TYPE_F64: return write_unaligned(value.real(), destination);
    case SPLA_TYPE_COMPLEX64: return write_unaligned(std::complex<float>(value), destination);
    case SPLA_TYPE_COMPLEX128: return write_unaligned(value, destination);
    case SPLA_TYPE_F16: return write_unaligned(Eigen::half(single), destination);
    default: return write_unaligned(Eigen::bfloat16(single), destination);
  }
}

Scalar load(int32_t type, const unsigned char *source) {
  switch (type) {
    case SPLA_TYPE_F32: return read_unaligned<float>(source);
    case SPLA_TYPE_F64: return read_unaligned<double>(source);
    case SPLA_TYPE_COMPLEX64: return read_unaligned<std::complex<float>>(source);
    case SPLA_TYPE_COMPLEX128: return read_unaligned<Scalar>(source);
    case SPLA_TYPE_F16: return static_cast<float>(read_unaligned<Eigen::half>(source));
    default: return static_cast<float>(read_unaligned<Eigen::bfloat16>(source));
  }
}

Bytes encode(int32_t type, const Scalars &values) {
  const size_t size = describe(type).bytes;
  Bytes bytes(values.size() * size);
  for (size_t i = 0; i < values.size(); ++i) store(type, values[i], &bytes[i * size]);
  return bytes;
}

Scalars decode(int32_t type, const Bytes &bytes) {
  const size_t size = describe(type).bytes;
  Scalars values(bytes.size() / size);
  for (size_t i = 0; i < values.size(); ++i) values[i] = load(type, &bytes[i * size]);
  return values;
}

Scalars rounded(int32_t type, const Scalars &values) { return decode(type, encode(type, values)); }

Bytes encode_indices(int32_t index_type, int32_t base, const std::vector<int64_t> &indices) {
  const bool wide = index_type == SPLA_INDEX_64;
  Bytes bytes(indices.size() * (wide ? 8 : 4));
  for (size_t i = 0; i < indices.size(); ++i) {
    if (wide) {
      write_unaligned(indices[i] + base, &bytes[i * 8]);
    } else {
      write_unaligned(static_cast<int32_t>(indices[i] + base), &bytes[i * 4]);
    }
  }
  return bytes;
}

Scalars random_values(int64_t count, uint64_t seed) {
  return draw_values(count, seed,
                     [](uint64_t bits) { return 0.25 + static_cast<double>(bits) * 0x1p-53; });
}

Scalars coarse_values(int64_t count, uint64_t seed) {
  return draw_values(count, seed,
                     [](uint64_t bits) { return static_cast<double>(1 + bits % 8) / 8; });
}

}  // namespace conformance
