// Blocks of so few rows that a tile would cost more to set up than to compute. A block row's sums
// stay in registers from its first block to the result, and are added in the tiles' order. See
// vector_kernels.hpp for where this may be included.
#pragma once

#include "cpu/vectors/tile_loop.hpp"

namespace libspla::core::cpu {
namespace {

// Takes `Parts` vectors of columns at a time while those fit, and then fewer.
template <class T, int Rows, int Width, int Parts>
[[gnu::flatten]] void multiply_low_passes(const BsrView &given, const Product &first,
                                          BlockRowRange rows, ColumnRange columns) {
  using Part = TilePart<T, Width>;
  const BsrView bsr = given;  // so that no store can change it
  const PlainResult<T> result(first);
  const auto *values = static_cast<const T *>(first.values.values);
  const int64_t down = bsr.shape.row_stride(), across = bsr.shape.column_stride();
  const int64_t x_stride = first.x_stride;
  for (; columns.end - columns.begin >= Width * Parts; columns.begin += Width * Parts) {
    const T *x = static_cast<const T *>(first.x) + columns.begin;
    for (int64_t block_row = rows.begin; block_row < rows.end; ++block_row) {
      typename Part::Type sums[Rows * Parts] = {};
      for (int64_t k = bsr.offsets[block_row]; k < bsr.offsets[block_row + 1]; ++k) {
        const T *block = values + bsr.place(k) * bsr.shape.size();
        const int64_t start = int64_t{bsr.indices[k]} * bsr.shape.columns;
        const int64_t depth = std::min<int64_t>(bsr.shape.columns, bsr.columns - start);
        for (int64_t t = 0; t < depth; ++t) {
          unrolled<Rows * Parts>([&](auto i) {
            sums[i] += block[i / Parts * down + t * across] *
                       Part::load(x + (start + t) * x_stride + i % Parts * Width);
          });
          asm("" : "+r"(t));  // too short a loop for the compiler to gain by unrolling it
        }
      }
      unrolled<Rows * Parts>([&](auto i) {
        const int64_t row = block_row * Rows + i / Parts;
        const int64_t column = columns.begin + i % Parts * Width;
        if (row >= bsr.rows) return;
        auto sum = result.alpha * sums[i];
        if (result.beta != 0)
          sum += result.beta * Part::load(result.y + (row * result.y_stride + column));
        Part::store(result.out + (row * result.out_stride + column), sum);
      });
    }
  }
  if (columns.begin == columns.end) return;
  if constexpr (Parts > 1) {
    multiply_low_passes<T, Rows, Width, 1>(given, first, rows, columns);
  } else if constexpr (Width > 1) {
    multiply_low_passes<T, Rows, Width / 2, 1>(given, first, rows, columns);
  }
}

template <class T, int Width>
void multiply_low_blocks(const BsrView &bsr, const Product &first, BlockRowRange rows,
                         ColumnRange columns) {
  static_assert(most_low_rows == 4);
  switch (bsr.shape.rows) {
    case 4: return multiply_low_passes<T, 4, Width, 2>(bsr, first, rows, columns);
    case 3: return multiply_low_passes<T, 3, Width, 2>(bsr, first, rows, columns);
    case 2: return multiply_low_passes<T, 2, Width, 2>(bsr, first, rows, columns);
    default: return multiply_low_passes<T, 1, Width, 2>(bsr, first, rows, columns);
  }
}

}  // namespace
}  // namespace libspla::core::cpu
