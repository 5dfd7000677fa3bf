// Sliced ELL as cuSPARSE reads it: each slice is column-major, and padded to its longest row.
#pragma once

#include "bench/reference.hpp"

namespace libspla::bench {

struct SlicedEll {
  static constexpr int64_t slice_rows = 32;

  Array<int32_t> slice_offsets;
  Array<int32_t> column_indices;  // -1 for padding
  Values values;
};

// Throws an Error with SPLA_ERROR_UNSUPPORTED if padding would grow the matrix 2.5 times or more.
SlicedEll to_sliced_ell(const TypedMatrix &matrix);

}  // namespace libspla::bench
