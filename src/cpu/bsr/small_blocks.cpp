// Small square blocks times one column. A block row's sums stay in registers, and only a block
// that crosses the matrix's edge takes loops of a variable length.
#include <algorithm>
#include <array>

#include "cpu/bsr/block_rows.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

template <class T, int Side, bool ByColumn>
void multiply_small_blocks(const BsrView &given, const Product &product, BlockRowRange rows) {
  constexpr int bytes_ahead = 2048, line_bytes = 64;
  const BsrView bsr = given;  // so that no store can change it
  const auto *values = static_cast<const T *>(product.values.values);
  const auto *x = static_cast<const T *>(product.x);
  const int64_t x_stride = product.x_stride;
  const Output<T> output(product);
  for (int64_t block_row = rows.begin; block_row < rows.end; ++block_row) {
    std::array<T, Side> sums{};
    for (int64_t k = bsr.offsets[block_row]; k < bsr.offsets[block_row + 1]; ++k) {
      const T *block = values + bsr.place(k) * Side * Side;
      const int64_t first = int64_t{bsr.indices[k]} * Side;
      for (size_t byte = 0; byte < sizeof(T) * Side * Side; byte += line_bytes)
        __builtin_prefetch(reinterpret_cast<const char *>(block) + bytes_ahead + byte);
      // Rows beyond the edge are summed too, but never stored.
      const auto add_column = [&](int j) {
        const T factor = x[(first + j) * x_stride];
#pragma GCC unroll 8
        for (int i = 0; i < Side; ++i) {
          const T value = block[ByColumn ? j * Side + i : i * Side + j];
          sums[i] += (bsr.conjugate ? conjugated(value) : value) * factor;
        }
      };
      if (first + Side <= bsr.columns) [[likely]] {
#pragma GCC unroll 8
        for (int j = 0; j < Side; ++j) add_column(j);
      } else {
#pragma GCC unroll 1
        for (int j = 0; first + j < bsr.columns; ++j) add_column(j);
      }
    }
    const std::array<T, Side> results = sums;  // a variable index would keep `sums` in memory
    const int64_t height = std::min<int64_t>(Side, bsr.rows - block_row * Side);
#pragma GCC unroll 1
    for (int64_t i = 0; i < height; ++i) output.store(block_row * Side + i, results[i]);
  }
}

template <class T, int Side>
SmallBlockLoop loop_up_to(BlockShape shape) {
  if (shape.rows == Side && shape.columns == Side) {
    return shape.by_column ? multiply_small_blocks<T, Side, true>
                           : multiply_small_blocks<T, Side, false>;
  }
  if constexpr (Side > 1) return loop_up_to<T, Side - 1>(shape);
  return nullptr;
}

}  // namespace

SmallBlockLoop small_block_loop(BlockShape shape, int32_t type) {
  return visit_type(type, [&]<class T>(T) -> SmallBlockLoop {
    if constexpr (!is_half<T>) return loop_up_to<T, (is_complex<T> ? 6 : 8)>(shape);
    return nullptr;
  });
}

}  // namespace libspla::core::cpu
