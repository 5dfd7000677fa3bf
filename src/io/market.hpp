// What a Matrix Market file says about itself, and what it holds.
#pragma once

#include <cstdint>
#include <limits>

#include "support/array.hpp"
#include "support/types.hpp"

namespace libspla::core::io {

inline constexpr int64_t max_dimension = std::numeric_limits<int32_t>::max();

enum class Field { real, complex, pattern };

constexpr int numbers_in_value(Field field) {
  return field == Field::pattern ? 0 : field == Field::real ? 1 : 2;
}

inline Field field_for(int32_t type) {
  return type_is_complex(type) ? Field::complex : Field::real;
}

constexpr int32_t natural_type(Field field) {
  return field == Field::complex ? SPLA_TYPE_COMPLEX128 : SPLA_TYPE_F64;
}

struct MarketShape {
  int64_t rows = 0;
  int64_t columns = 0;
  Field field = Field::real;
  int32_t symmetry = SPLA_SYMMETRY_GENERAL;
};

// Zero-based coordinates in the file's order. With a symmetry: the diagonal and one triangle.
struct MarketMatrix {
  MarketShape shape;
  Array<int32_t> row_indices;
  Array<int32_t> column_indices;
  Array<double> values;  // numbers_in_value(shape.field) an entry
};

}  // namespace libspla::core::io
