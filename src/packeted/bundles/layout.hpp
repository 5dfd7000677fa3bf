// The packeted format for several columns, which the GPU kernels and the CPU decoder both read.
//
// A bundle is one row, or four that share many columns and so their reads of X. It is a list of
// steps, each with one column and a value for each row. A long bundle is cut into pieces, whose
// partial sums are added in a fixed order.
//
// A warp takes a slice: `streams` bundles or pieces side by side, padded to the longest. The lanes
// of a stream have different columns of X. Stream s has word t * streams + s in step t, and its
// values follow that number times the height.
#pragma once

#include <algorithm>

#include "packeted/layout.hpp"

namespace libspla::core {

inline constexpr int tall_height = 4;
inline constexpr int64_t tall_column_limit = int64_t{1} << (32 - tall_height);
inline constexpr int bundle_read_ahead = 8;  // steps that can be read past the last

// A stream's lanes, each with 16 bytes, cover a cache line at most.
inline constexpr int widest_lane_shift = 3;

constexpr int lane_shift_for(int64_t dense_columns, int64_t element_bytes) {
  const int64_t line_columns = (16 << widest_lane_shift) / element_bytes;
  return bits_for(divide_up(std::min(dense_columns, line_columns) * element_bytes, 16) - 1);
}

// A step's column, and which rows have an entry in it. The others never meet X.
struct StepWord {
  uint32_t bits;

  SPLA_HOST_DEVICE static StepWord of(int height, uint32_t column, uint32_t rows) {
    return {height == 1 ? column : column << tall_height | rows};
  }
  SPLA_HOST_DEVICE static StepWord padding(int height) { return {height == 1 ? UINT32_MAX : 0}; }

  SPLA_HOST_DEVICE bool is_padding(int height) const { return bits == padding(height).bits; }
  // Zero for padding.
  SPLA_HOST_DEVICE uint32_t column(int height) const {
    return height == 1 ? std::max(static_cast<int32_t>(bits), 0) : bits >> tall_height;
  }
  SPLA_HOST_DEVICE bool has_row(int height, int row) const {
    return height == 1 ? !is_padding(1) : (bits >> row & 1) != 0;
  }
};

// Where a row of a stream leaves its sums: in a row of the result, in a partial, or nowhere.
struct Target {
  int32_t code;

  SPLA_HOST_DEVICE static Target nowhere() { return {-1}; }

  SPLA_HOST_DEVICE static Target of_partial(int64_t partial) {
    return {static_cast<int32_t>(-2 - partial)};
  }
  SPLA_HOST_DEVICE bool is_row() const { return code >= 0; }
  SPLA_HOST_DEVICE bool is_partial() const { return code < -1; }
  SPLA_HOST_DEVICE int32_t partial() const { return -2 - code; }
};

// The sum of consecutive partials.
struct SplitRow {
  static constexpr int most_for_a_stream = 8;  // a row with more gets a warp

  int32_t row;  // negative where the last bundle has none
  int32_t first_partial, partials;
};

struct alignas(8) BlockStart {
  uint32_t slice, step;
};

struct BundleView {
  int32_t height = 1;
  int32_t lane_shift = 0;  // a stream has 1 << lane_shift lanes

  const StepWord *words = nullptr;
  const uint32_t *first_steps = nullptr;     // of each slice, and then their count
  const Target *targets = nullptr;           // `height` for each stream of each slice
  const BlockStart *block_starts = nullptr;  // and then the end
  int64_t slices = 0, blocks = 0;
  int32_t warps_per_block = 1;

  const SplitRow *split_rows = nullptr;  // those that get a warp come first
  int64_t split_count = 0, long_split_count = 0, partials = 0;
  int64_t pass_columns = 0;  // for which the scratch has partials; whole tiles

  bool is_scattered = false;  // near rows share few columns
  bool start_early = false;
  int64_t resident_warps = 0;  // that fill the GPU

  SPLA_HOST_DEVICE int streams() const { return lanes >> lane_shift; }
};

}  // namespace libspla::core
