// CSR times several columns, on tiles that csr.cu has cut.
#pragma once

#include "cuda/device.hpp"

namespace libspla::core::gpu {

struct TileStart;

struct CsrTiling {
  // Of a tile's part of a row that crosses to another, in one launch.
  static constexpr int64_t partial_bytes = 256;

  const TileStart *starts;
  int64_t tiles;
  int32_t capacity;  // no tile has more entries and rows together
  bool any_carried;
  bool starts_early;

  int64_t scratch_bytes() const { return any_carried ? 2 * tiles * partial_bytes : 0; }
};

void load_csr_column_kernels();
// It computes no dot product.
void multiply_csr_columns(const CsrView &csr, const CsrTiling &tiling, const ColumnBlock &block,
                          Stream stream);

}  // namespace libspla::core::gpu
