// CSR times several columns, on tiles that csr.cu has cut.
#pragma once

#include "cuda/device.hpp"

namespace libspla::core::gpu {

struct TileStart;

struct CsrTiling {
  static constexpr int most_capacity = 4096;

  // A block has 48 KB of shared memory, and other uses for 5 of them.
  static constexpr bool can_stage(int capacity, int value_bytes) {
    return capacity <= most_capacity && capacity * (value_bytes + 4) <= 43 << 10;
  }

  const TileStart *starts;
  int64_t tiles;
  int32_t capacity;  // no tile has more entries and rows together
  bool any_carried;
  bool starts_early;
  int64_t usual_row_bytes;  // of the sums

  // The room for a tile's part of a row that crosses to another. It limits a launch's columns.
  int64_t partial_bytes() const {
    constexpr int64_t widest_tile = 256, most_scratch = 8 << 20;
    const int64_t most = std::max(2 * widest_tile, most_scratch / (2 * tiles));
    return round_up(std::min(usual_row_bytes, most), widest_tile);
  }
  int64_t scratch_bytes() const { return any_carried ? 2 * tiles * partial_bytes() : 0; }
};

void load_csr_column_kernels();
// It computes no dot product.
void multiply_csr_columns(const CsrView &csr, const CsrTiling &tiling, const ColumnBlock &block,
                          Stream stream);

}  // namespace libspla::core::gpu
