// A small dense product, given as a list of terms: the inner loop of BSR's products.
#pragma once

#include <cstdint>
#include <span>

namespace libspla::core::cpu {

// sums[i * sums_stride + j] += left[i * left_row_stride + t * left_inner_stride] *
// right[t * right_stride + j], term after term, and in each for t from 0 to below its depth.
template <class S>
struct TileTerms {
  struct Term {
    const S *left, *right;
    int64_t depth;
  };

  std::span<const Term> terms;
  int rows = 0, columns = 0;
  int64_t left_row_stride = 0, left_inner_stride = 0, right_stride = 0;
  S *sums = nullptr;
  int64_t sums_stride = 0;
};

}  // namespace libspla::core::cpu
