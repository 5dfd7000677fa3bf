// Small dense products. A few rows of one or two vectors stay in registers through all the terms.
// See vector_kernels.hpp for where this may be included.
#pragma once

#include "cpu/vectors/plain_ops.hpp"

namespace libspla::core::cpu {
namespace {

// GCC would pass a vector of one element through memory or an integer register.
template <class T>
struct OneElement {
  using Type = T;

  static T load(const T *address) { return *address; }
  static void store(T *address, T element) { *address = element; }
};

template <class T, int Width>
using TilePart = std::conditional_t<Width == 1, OneElement<T>, VectorOf<T, Width>>;

// Takes `Parts` vectors of columns at a time while those fit, and then fewer.
template <class T, int Rows, int Width, int Parts>
[[gnu::flatten]] void add_tile_rows(const TileTerms<T> &tile, int row, int column) {
  using Part = TilePart<T, Width>;
  const int64_t down = tile.left_row_stride, across = tile.left_inner_stride;
  const int64_t right_stride = tile.right_stride;
  for (; tile.columns - column >= Width * Parts; column += Width * Parts) {
    const auto place = [&](int i) {
      return tile.sums + (row + i / Parts) * tile.sums_stride + column + i % Parts * Width;
    };
    typename Part::Type sums[Rows * Parts];
    unrolled<Rows * Parts>([&](auto i) { sums[i] = Part::load(place(i)); });
    for (const auto &term : tile.terms) {
      const T *left = term.left + row * down;
      const T *right = term.right + column;
      for (int64_t t = 0; t < term.depth; ++t) {
        unrolled<Rows * Parts>([&](auto i) {
          sums[i] += left[i / Parts * down + t * across] *
                     Part::load(right + t * right_stride + i % Parts * Width);
        });
      }
    }
    unrolled<Rows * Parts>([&](auto i) { Part::store(place(i), sums[i]); });
  }
  if (column == tile.columns) return;
  if constexpr (Parts > 1) {
    add_tile_rows<T, Rows, Width, 1>(tile, row, column);
  } else if constexpr (Width > 1) {
    add_tile_rows<T, Rows, Width / 2, 1>(tile, row, column);
  }
}

template <class T, int Width>
void add_tile(const TileTerms<T> &tile) {
  int row = 0;
  for (; tile.rows - row > 6; row += 4) add_tile_rows<T, 4, Width, 2>(tile, row, 0);
  switch (tile.rows - row) {
    case 6: return add_tile_rows<T, 6, Width, 2>(tile, row, 0);
    case 5: return add_tile_rows<T, 5, Width, 2>(tile, row, 0);
    case 4: return add_tile_rows<T, 4, Width, 2>(tile, row, 0);
    case 3: return add_tile_rows<T, 3, Width, 2>(tile, row, 0);
    case 2: return add_tile_rows<T, 2, Width, 2>(tile, row, 0);
    default: return add_tile_rows<T, 1, Width, 2>(tile, row, 0);
  }
}

}  // namespace
}  // namespace libspla::core::cpu
