// Which product a case measures, and how its dense operands lie in memory.
#pragma once

#include <cstdint>

namespace libspla::bench {

enum class ProductKind { spmv, spmm, sddmm };

// Each dense operand is packed and has `width` columns. SDDMM samples left X^T, so that one layout
// describes both of its factors.
struct Workload {
  ProductKind kind = ProductKind::spmv;
  int64_t width = 1;
  bool column_major = false;

  bool operator==(const Workload &) const = default;

  bool is_spmv() const { return kind == ProductKind::spmv; }
  bool is_sddmm() const { return kind == ProductKind::sddmm; }
  const char *layout_name() const { return column_major ? "column-major" : "row-major"; }

  // Of an operand with this many rows, in elements.
  int64_t row_stride() const { return column_major ? 1 : width; }
  int64_t column_stride(int64_t rows) const { return column_major ? rows : 1; }
  int64_t index(int64_t rows, int64_t row, int64_t column) const {
    return row * row_stride() + column * column_stride(rows);
  }
};

}  // namespace libspla::bench
